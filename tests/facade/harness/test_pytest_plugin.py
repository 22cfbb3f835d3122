import re
import subprocess
import sys

import pytest

import unanim as cp

USERS_TESTS = """
import pytest
import unanim as cp

def small_model():
    model = cp.Model()
    model.add(model.int_var(0, 3) != 1)
    return model

def test_count(backend):
    assert small_model().count(backend=backend) == 3

@pytest.mark.parametrize("backend", ["their own"])
def test_own_parameter(backend):
    assert backend == "their own"

def test_agreement(assert_agree):
    rows = assert_agree(small_model()).rows
    assert [row.backend for row in rows] == ["native", "brute-force"]
"""


THEIR_PLUGIN = """
import pytest

@pytest.fixture
def assert_agree():
    return "theirs"
"""
THEIR_FIXTURE = """
@pytest.fixture
def backend(request):
    return request.config.getoption("--backend")
"""
THEIR_OPTION = """
def pytest_addoption(parser):
    parser.addoption("--backend", default="sqlite")
    parser.addini("backend", "their own")
"""
THEIR_HOOK = """
def pytest_generate_tests(metafunc):
    metafunc.parametrize("backend", [metafunc.config.getoption("--backend")])
"""
THEIR_TEST = """
def test_theirs(backend, assert_agree):
    assert (backend, assert_agree) == ("postgres", "theirs")
"""


def run_pytest(folder, *arguments, tests=USERS_TESTS):
    (folder / "test_user.py").write_text(tests)
    command = [sys.executable, "-m", "pytest", "-v", *arguments]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    return finished, re.findall(r"::(.*) PASSED", finished.stdout)


def test_the_fixture_covers_the_installed_back_ends(tmp_path):
    _, passed = run_pytest(tmp_path, "-k", "not agreement")
    counts = [f"test_count[{name}]" for name in cp.available_backends()]
    assert passed == [*counts, "test_own_parameter[their own]"]


@pytest.mark.parametrize("option", ["--unanim-backend", "--backend"])
def test_the_option_narrows_the_fixture_and_assert_agree(tmp_path, option):
    _, passed = run_pytest(tmp_path, option, "native")
    assert passed == ["test_count[native]", "test_own_parameter[their own]", "test_agreement"]


def test_a_missing_back_end_is_a_usage_error(tmp_path):
    finished, _ = run_pytest(tmp_path, "--backend", "absent")
    assert finished.returncode == 4
    assert "no back end 'absent'" in finished.stderr


@pytest.mark.parametrize(
    ("plugin", "conftest", "name"),
    [(THEIR_FIXTURE, "", "test_theirs"), ("", THEIR_HOOK, "test_theirs[postgres]")],
    ids=["fixture", "hook"],
)
def test_another_project_keeps_its_option_and_fixtures(tmp_path, plugin, conftest, name):
    (tmp_path / "their_plugin.py").write_text(THEIR_PLUGIN + plugin)
    (tmp_path / "conftest.py").write_text(THEIR_OPTION + conftest)
    _, passed = run_pytest(tmp_path, "-p", "their_plugin", "--backend=postgres", tests=THEIR_TEST)
    assert passed == [name]
