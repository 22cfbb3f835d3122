import sys

import pytest
from typer.testing import CliRunner

from unanim.cli.main import application


@pytest.fixture
def unanim(tmp_path, monkeypatch):
    """Runs the command in an empty folder. An exception that escapes it fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    return lambda line: CliRunner().invoke(application(), line, catch_exceptions=False)
