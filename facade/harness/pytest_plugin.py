"""The pytest plug-in: a `backend` fixture, a `--backend` option and `assert_agree`.

It is loaded into every pytest session, so it looks for solvers only when a test asks for one.
"""

from collections.abc import Callable
from typing import Any

import pytest

import unanim as cp
from unanim.harness.text import BACKENDS_VARIABLE
from unanim.registry import load_backend


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("unanim").addoption(
        "--backend",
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
        raise pytest.UsageError(f"--backend: {error}") from error
    environment = pytest.MonkeyPatch()
    environment.setenv(BACKENDS_VARIABLE, ",".join(names))
    config.add_cleanup(environment.undo)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    # Going through a second name leaves alone any `backend` fixture or parameter of the user's.
    if "unanim_backend" in metafunc.fixturenames:
        from unanim.harness.solvers import default_backends

        metafunc.parametrize("unanim_backend", default_backends())


@pytest.fixture
def backend(unanim_backend: str) -> str:
    """The name of each installed back end in turn, or of each given with `--backend`."""
    return unanim_backend


@pytest.fixture
def assert_agree() -> Callable[..., Any]:
    """`unanim.assert_agree`."""
    return cp.assert_agree
