import re
import subprocess
import sys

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


def run_pytest(folder, *arguments):
    (folder / "test_user.py").write_text(USERS_TESTS)
    command = [sys.executable, "-m", "pytest", "-v", *arguments]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    return finished, re.findall(r"::(.*) PASSED", finished.stdout)


def test_the_fixture_covers_the_installed_back_ends(tmp_path):
    _, passed = run_pytest(tmp_path, "-k", "not agreement")
    counts = [f"test_count[{name}]" for name in cp.available_backends()]
    assert passed == [*counts, "test_own_parameter[their own]"]


def test_the_option_narrows_the_fixture_and_assert_agree(tmp_path):
    _, passed = run_pytest(tmp_path, "--backend", "native")
    assert passed == ["test_count[native]", "test_own_parameter[their own]", "test_agreement"]


def test_a_missing_back_end_is_a_usage_error(tmp_path):
    finished, _ = run_pytest(tmp_path, "--backend", "absent")
    assert finished.returncode == 4
    assert "no back end 'absent'" in finished.stderr
