import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

NPM_PACKAGE = Path(__file__).parents[3] / "build/npm/node_modules/minizinc"


@pytest.fixture
def current_minizinc(monkeypatch):
    """Models are compiled by the current MiniZinc, in place of the one on the PATH."""
    if not (NPM_PACKAGE.is_dir() and shutil.which("node")):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the npm package minizinc is missing; `make npm-minizinc` installs it")
    # The package has version numbers of its own; MiniZinc's is 2.10 or later.
    program = Path(__file__).with_name("npm_minizinc.cjs")
    driver = SimpleNamespace(executable=program, parsed_version=(2, 10))
    monkeypatch.setattr("unanim.minizinc.compiler.find_driver", lambda user: driver)
    return driver.executable


@pytest.fixture(params=["installed", "current"])
def compiler(request):
    """The program that compiles models, for a test that is to pass with both."""
    return (
        "minizinc" if request.param == "installed" else request.getfixturevalue("current_minizinc")
    )
