"""Stages the top-level folders as one package and compiles its hot modules with mypyc.

mypy and mypyc take module names from folder names, so both work on the staged copy.
`python setup.py stage` makes that copy alone; an editable install compiles nothing.
"""

import os
import platform
import shutil
import sys
import tomllib
from pathlib import Path

from setuptools import Extension, setup

TOOLS = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["tool"]
FOLDERS: dict[str, str] = TOOLS["setuptools"]["package-dir"]
STAGE = Path("build/stage")
CACHE = Path("build/mypyc-cache")
COMPILING_COMMANDS = {"bdist_wheel", "build", "build_ext"}
GCC_OPTIONS = [
    # Index checks make small accessors look too large to inline.
    "--param=max-inline-insns-auto=60",
    "--param=early-inlining-insns=30",
    # Ordering instructions is slow, and out-of-order cores do it themselves.
    "-fno-schedule-insns",
    "-fno-schedule-insns2",
]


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
    from mypyc.build import mypycify

    stage()
    # mypyc can crash on classes that it reads back from its cache. Unchanged C is still reused.
    shutil.rmtree(CACHE, ignore_errors=True)
    separate = groups()
    # Type errors in modules that are only imported are the test command's business.
    options = ["--ignore-missing-imports", "--follow-imports=silent", "--no-warn-unused-ignores"]
    modules = [module for members, _ in separate for module in members]
    extensions = mypycify(
        [*options, f"--cache-dir={CACHE}", *modules],
        separate=separate,
        opt_level="2",
        debug_level="0",
        target_dir="build/c",
    )
    if "GCC" in platform.python_compiler():
        for extension in extensions:
            extension.extra_compile_args = [*extension.extra_compile_args, *GCC_OPTIONS]
    # The largest start first, so that all cores finish at about the same time.
    return sorted(extensions, key=lambda each: -sum(Path(c).stat().st_size for c in each.sources))


if sys.argv[1:] == ["stage"]:
    stage()
else:
    setup(
        packages=packages(),
        ext_modules=compiled_modules(),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
