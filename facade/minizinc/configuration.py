"""The solver configuration by which MiniZinc finds our library and our FlatZinc solver."""

import hashlib
import json
import os
import shlex
import sys
from importlib import metadata
from pathlib import Path

from unanim.errors import ModelError
from unanim.files import write_whole
from unanim.minizinc.program import Workspace, find_driver

FILE_NAME = "unanim.msc"
LIBRARY = Path(__file__).with_name("library")
_LAUNCHER = "fzn-unanim"


def configuration(folder: Path) -> str:
    settings = {
        "id": "org.unanim.unanim",
        "name": "unanim",
        "description": "Any of unanim's back ends as a FlatZinc solver",
        "version": metadata.version("unanim"),
        "mznlib": str(LIBRARY),
        "executable": str(folder / _LAUNCHER),
        "tags": ["int", "float"],
        "stdFlags": ["-a", "-n", "-f", "-p", "-r", "-s", "-t", "-i"],
        "supportsFzn": True,
        "needsSolns2Out": True,
    }
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def write_configuration(*, install: bool) -> Path:
    """Write it where MiniZinc looks for the user's solvers, or else to the user's cache."""
    # Given Python itself, MiniZinc would follow its link out of a virtual environment.
    # -P keeps files in the working folder from standing in for modules.
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m unanim.cli.flatzinc "$@"\n'
    if install:
        executable = find_driver("registering a solver").executable
        with Workspace() as workspace:
            listing, _ = workspace.start([executable, "--config-dirs"]).communicate()
        folder = Path(json.loads(listing)["userSolverConfigDir"])
    else:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        # Each Python environment has its own.
        folder = cache / "unanim" / hashlib.sha256(os.fsencode(script)).hexdigest()[:12]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / _LAUNCHER, script, overwrite=True)
        (folder / _LAUNCHER).chmod(0o755)
    except OSError as error:
        raise ModelError(f"cannot write in {folder}: {error.strerror}") from error
    write_whole(folder / FILE_NAME, configuration(folder), overwrite=True)
    return folder / FILE_NAME
