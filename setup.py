"""Stages the top-level folders as one package and compiles its hot modules with mypyc.

mypy and mypyc take module names from folder names, so both work on the staged copy.
`python setup.py stage` makes that copy alone; an editable install compiles nothing.
"""

import os
import platform
import re
import shutil
import sys
import tomllib
from pathlib import Path
from typing import Any

from setuptools import Extension, setup

TOOLS = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["tool"]
FOLDERS: dict[str, str] = TOOLS["setuptools"]["package-dir"]
STAGE = Path("build/stage")
CACHE = Path("build/mypyc-cache")
C_FOLDER = Path("build/c")
COMPILING_COMMANDS = {"bdist_wheel", "build", "build_ext"}
KERNEL = "unanim._kernel__mypyc"
FACADE = "unanim._facade__mypyc"
# These passes take two fifths of the compiler's time. They make the kernel 5-10% faster, but the
# other groups only 1-2%, so those do without.
COSTLY_PASSES = """
    code-hoisting crossjumping cse-follow-jumps dse expensive-optimizations gcse ipa-bit-cp ipa-cp
    ipa-icf ipa-ra ipa-sra ipa-vrp isolate-erroneous-paths-dereference lra-remat optimize-strlen
    partial-inlining rerun-cse-after-loop schedule-fusion shrink-wrap-separate store-merging
    tree-pre tree-pta tree-reassoc tree-slsr tree-tail-merge tree-vectorize
"""
GCC_OPTIONS = [
    # Index checks make small accessors look too large to inline.
    "--param=max-inline-insns-auto=60",
    "--param=early-inlining-insns=30",
    # Ordering instructions is slow, and out-of-order cores do it themselves.
    "-fno-schedule-insns",
    "-fno-schedule-insns2",
    # The compiler collects its garbage only above this many kilobytes.
    "--param=ggc-min-heapsize=1000000",
    # Looking for warnings in generated code takes a quarter of the time.
    "-Wno-all",
    "-Wno-misleading-indentation",
    "-w",
    # Each library is one file, so the unused part of mypyc's runtime need not be compiled.
    "-fwhole-program",
]
ENTRY_POINT = re.compile(r"^(?=PyMODINIT_FUNC)", re.MULTILINE)
# The heads of the C functions that run a module's top level, or let Python call a function or use
# an attribute. In the engine they are seldom run, but take a tenth of the time to optimise.
BOUNDARY_FUNCTION = re.compile(
    r"^(?=char CPyDef_\w+__top_level__\(void\) \{$"
    r"|PyObject \*CPyPy_(?!\w+__call__\().*\{$"
    r"|\w+\(\w+ \*self, (PyObject \*value, )?void \*closure\)$)",
    re.MULTILINE,
)
# Left to guess, GCC lays out the paths of errors and of negative indices as the usual ones.
INDEX_CHECK = re.compile(r"(\n +(\w+) = \(uint64_t\)\S+ < \(uint64_t\)\w+;\n +if )\(\2\)")
RARE_CALLS = """\
#include <Python.h>
__attribute__((cold, noinline)) void CPy_AddTraceback(const char *, const char *, int, PyObject *);
__attribute__((cold, noinline)) void _Py_Dealloc(PyObject *);
"""

Groups = list[tuple[list[str], str | None]]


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


def groups() -> Groups:
    taken: set[str] = set()
    found: Groups = []
    for name, patterns in TOOLS["unanim"]["compile"].items():
        paths = {path for pattern in patterns for path in (STAGE / "unanim").glob(pattern)}
        modules = {str(path) for path in paths if path.name != "__init__.py"} - taken
        taken |= modules
        found.append((sorted(modules), name))
    return found


def translate(arguments: list[str], separate: Groups) -> Any:
    """Writes each group's C, and returns what `mypycify` needs in order to take it from there."""
    from mypyc.build import mypyc_build
    from mypyc.options import CompilerOptions

    options = CompilerOptions(separate=True, target_dir=str(C_FOLDER))
    # With several groups, mypyc expects subclasses anywhere, and so checks at every use of an
    # attribute that it is set. Here, a class with subclasses in a later group says so.
    options.global_opts = True
    # mypyc can crash on classes that it reads back from its cache.
    shutil.rmtree(CACHE, ignore_errors=True)
    _, files, libraries = mypyc_build(arguments, options, separate=separate)
    written = [[(os.path.relpath(path, C_FOLDER), "") for path in paths] for paths, _ in files]
    return written, [(each.path, each.include_dirs, each.internal) for each in libraries]


def tune_for_gcc(extension: Extension) -> None:
    skipped = [] if extension.name == KERNEL else COSTLY_PASSES.split()
    options = [*GCC_OPTIONS, *(f"-fno-{name}" for name in skipped)]
    extension.extra_compile_args = [*extension.extra_compile_args, *options]
    (source,) = map(Path, extension.sources)
    code = source.read_text(encoding="utf-8")
    code = ENTRY_POINT.sub("__attribute__((externally_visible)) ", code)
    if extension.name != FACADE:
        code = BOUNDARY_FUNCTION.sub('__attribute__((optimize("O0"))) ', code)
        code = INDEX_CHECK.sub(r"\1(__builtin_expect_with_probability(\2, 1, 1.0))", code)
        code = RARE_CALLS + code
    source.write_text(code, encoding="utf-8")


def compiled_modules() -> list[Extension]:
    if not COMPILING_COMMANDS.intersection(sys.argv):
        return []
    from mypyc.build import mypycify

    stage()
    separate = groups()
    # Type errors in modules that are only imported are the test command's business.
    options = ["--ignore-missing-imports", "--follow-imports=silent", "--no-warn-unused-ignores"]
    modules = [module for members, _ in separate for module in members]
    arguments = [*options, f"--cache-dir={CACHE}", *modules]
    extensions = mypycify(
        arguments,
        separate=separate,
        skip_cgen_input=translate(arguments, separate),
        opt_level="2",
        debug_level="0",
        target_dir=str(C_FOLDER),
    )
    if "GCC" in platform.python_compiler():
        for extension in extensions:
            tune_for_gcc(extension)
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
