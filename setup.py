"""Stages the top-level folders as one package and compiles its hot modules with mypyc.

mypy and mypyc take module names from folder names, so both work on the staged copy.
`python setup.py stage` makes that copy alone; an editable install compiles nothing.
"""

import os
import shutil
import sys
import tomllib
from pathlib import Path

from setuptools import Extension, setup

TOOLS = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["tool"]
FOLDERS: dict[str, str] = TOOLS["setuptools"]["package-dir"]
STAGE = Path("build/stage")
COMPILING_COMMANDS = {"bdist_wheel", "build", "build_ext"}


def packages() -> list[str]:
    return [
        ".".join([package, *marker.parent.relative_to(folder).parts])
        for package, folder in FOLDERS.items()
        for marker in Path(folder).rglob("__init__.py")
    ]


def stage() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    for package, folder in FOLDERS.items():
        target = STAGE.joinpath(*package.split("."))
        shutil.copytree(folder, target, ignore=shutil.ignore_patterns("__pycache__"))


def groups() -> list[tuple[list[str], str | None]]:
    taken: set[str] = set()
    found: list[tuple[list[str], str | None]] = []
    for name, patterns in TOOLS["unanim"]["compile"].items():
        paths = {path for pattern in patterns for path in (STAGE / "unanim").glob(pattern)}
        modules = {str(path) for path in paths if path.name != "__init__.py"} - taken
        taken |= modules
        found.append((sorted(modules), name))
    return found


def compiled_modules() -> list[Extension]:
    if not COMPILING_COMMANDS.intersection(sys.argv):
        return []
    # A build front end does not put the project's folder on the path.
    sys.path.append(str(Path.cwd()))
    from building.extensions import extensions

    stage()
    return extensions(groups(), STAGE.parent)


if sys.argv[1:] == ["stage"]:
    stage()
else:
    setup(
        packages=packages(),
        ext_modules=compiled_modules(),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
