"""The contracts must catch just the imports that docs/contributing/architecture.md forbids."""

import os
import re
import subprocess
import sys
from itertools import permutations
from pathlib import Path

CONTRACTS = Path(__file__).parents[2] / ".importlinter"
MAY_IMPORT = {
    "facade": [],
    "native": [],
    "backends": ["facade", "native"],
    "models": [],  # of the facade, only the public names
    "benchmarks": ["facade", "models"],
    "cli": ["facade", "native", "backends", "models", "benchmarks"],
}
LINT = "from importlinter.cli import lint_imports_command as lint; lint()"
DIRECTIONS = ["cli", "benchmarks-and-backends", "models", "native", "native-alone", "models-public"]


def lint(folder, *contracts):
    """The contracts must be broken."""
    chosen = [f"--contract={name}" for name in contracts]
    done = subprocess.run(
        [sys.executable, "-c", LINT, "--no-cache", "--config", CONTRACTS, *chosen],
        cwd=folder,
        env={**os.environ, "COLUMNS": "200", "PYTHONPATH": str(CONTRACTS.parent)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 1, done.stderr
    return done


def test_a_hidden_cycle_through_a_package_is_reported(tmp_path):
    package = tmp_path / "unanim"
    package.mkdir()
    (package / "__init__.py").write_text("def later():\n    import unanim.a\n")
    (package / "a.py").write_text("if TYPE_CHECKING:\n    import unanim.b\n")
    (package / "b.py").write_text("import unanim\n")
    report = lint(tmp_path, "no-cycles").stdout
    assert "unanim.a -> unanim.b" in report
    assert "unanim.b -> unanim" in report


def test_each_wrong_direction_is_reported(tmp_path):
    package = tmp_path / "unanim"
    for folder in MAY_IMPORT:
        (package / folder).mkdir(parents=True)
        (package / folder / "__init__.py").touch()
        others = [f"import unanim.{other}.part\n" for other in MAY_IMPORT if other != folder]
        (package / folder / "part.py").write_text("".join(["import unanim\n", *others]))
    (package / "__init__.py").touch()
    done = lint(tmp_path, *DIRECTIONS)
    reported = set(re.findall(r"unanim\.(\w+)\.part -> unanim\.(\w+)\.part", done.stdout))
    assert reported == {(a, b) for a, b in permutations(MAY_IMPORT, 2) if b not in MAY_IMPORT[a]}
    assert re.findall(r"unanim\.(\w+)\.part -> unanim \(", done.stdout) == ["native"]
