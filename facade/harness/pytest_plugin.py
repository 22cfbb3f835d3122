"""The pytest plug-in: a test for each back end, an option to choose them, and `assert_agree`.

It is loaded into every pytest session, so it looks for solvers only when a test asks for one, and
takes a name without the prefix `unanim` only where nobody else defines it.
"""

from collections.abc import Callable, Generator
from typing import Any

import pytest

import unanim as cp
from unanim.harness.text import BACKENDS_VARIABLE
from unanim.registry import load_backend


class _AgreementFixture:
    @pytest.fixture
    def assert_agree(self) -> Callable[..., Any]:
        """`unanim.assert_agree`."""
        return cp.assert_agree


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    _add_option(parser, "--unanim-backend")
    # A fixture hides that of an earlier plug-in, and is hidden by later ones and by conftest files.
    if not any(hasattr(plugin, "assert_agree") for plugin in pluginmanager.get_plugins()):
        pluginmanager.register(_AgreementFixture())


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    parser: pytest.Parser, args: list[str]
) -> Generator[None, object, object]:
    """Take `--backend` only if it is given, and pytest would otherwise refuse it as unknown."""
    outcome = yield
    if _has_short_option(args) and _has_short_option(parser.parse_known_and_unknown_args(args)[1]):
        _add_option(parser, "--backend")
    return outcome


def _has_short_option(arguments: list[str]) -> bool:
    return any(argument.partition("=")[0] == "--backend" for argument in arguments)


def _add_option(parser: pytest.Parser, name: str) -> None:
    parser.getgroup("unanim").addoption(
        name,
        action="append",
        default=[],
        dest="unanim_backends",
        metavar="NAME",
        help="test only this unanim back end; may be repeated (default: all that are installed)",
    )


def pytest_configure(config: pytest.Config) -> None:
    values = config.getoption("unanim_backends")
    names = dict.fromkeys(name.strip() for value in values for name in value.split(","))
    if not names:
        return
    try:
        for name in names:
            load_backend(name)
    except cp.UnanimError as error:
        raise pytest.UsageError(f"unanim: {error}") from error
    environment = pytest.MonkeyPatch()
    environment.setenv(BACKENDS_VARIABLE, ",".join(names))
    config.add_cleanup(environment.undo)


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Fill in an argument that no fixture, mark or other hook has given a value."""
    for name in ("unanim_backend", "backend"):
        # pytest has no public way to ask this; parameters count as fixtures here too.
        if name in metafunc.fixturenames and not metafunc._arg2fixturedefs.get(name):
            from unanim.harness.solvers import default_backends

            metafunc.parametrize(name, default_backends())
