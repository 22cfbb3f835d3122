"""The contracts must catch each import that docs/architecture.md forbids, and no other."""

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


def test_each_wrong_direction_is_reported(tmp_path):
    package = tmp_path / "unanim"
    for folder in MAY_IMPORT:
        (package / folder).mkdir(parents=True)
        (package / folder / "__init__.py").touch()
        others = [f"import unanim.{other}.part\n" for other in MAY_IMPORT if other != folder]
        (package / folder / "part.py").write_text("".join(["import unanim\n", *others]))
    (package / "__init__.py").touch()
    done = subprocess.run(
        [sys.executable, "-c", LINT, "--no-cache", "--config", CONTRACTS],
        cwd=tmp_path,
        env={**os.environ, "COLUMNS": "200"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 1, done.stderr
    reported = set(re.findall(r"unanim\.(\w+)\.part -> unanim\.(\w+)\.part", done.stdout))
    assert reported == {(a, b) for a, b in permutations(MAY_IMPORT, 2) if b not in MAY_IMPORT[a]}
    assert re.findall(r"unanim\.(\w+)\.part -> unanim \(", done.stdout) == ["native"]
