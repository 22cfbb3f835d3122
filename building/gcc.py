"""Options and hints for GCC, which make the generated C faster to compile and to run."""

import re
import sysconfig
from pathlib import Path

from setuptools import Extension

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
    "--param=max-inline-insns-auto=150",
    "--param=early-inlining-insns=40",
    "--param=inline-unit-growth=100",
    # Ordering instructions is slow, and out-of-order cores do it themselves.
    "-fno-schedule-insns",
    "-fno-schedule-insns2",
    # The assembler then works beside the compiler.
    "-pipe",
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


def tune_shim(extension: Extension) -> None:
    """Each module has a shim that loads its library. Reading Python's headers is most of the time
    to compile one, and the limited API has fewer; builds without the GIL do not offer it.
    """
    is_limited = not sysconfig.get_config_var("Py_GIL_DISABLED")
    options = ["-O0", "-pipe", "-w", *(["-DPy_LIMITED_API=0x030B0000"] if is_limited else [])]
    extension.extra_compile_args = [*extension.extra_compile_args, *options]


def tune(extension: Extension, is_kernel: bool, is_facade: bool) -> None:
    skipped = [] if is_kernel else COSTLY_PASSES.split()
    options = [*GCC_OPTIONS, *(f"-fno-{name}" for name in skipped)]
    extension.extra_compile_args = [*extension.extra_compile_args, *options]
    (source,) = map(Path, extension.sources)
    code = source.read_text(encoding="utf-8")
    code = ENTRY_POINT.sub("__attribute__((externally_visible)) ", code)
    if not is_facade:
        code = BOUNDARY_FUNCTION.sub('__attribute__((optimize("O0"))) ', code)
        code = INDEX_CHECK.sub(r"\1(__builtin_expect_with_probability(\2, 1, 1.0))", code)
        code = RARE_CALLS + code
    source.write_text(code, encoding="utf-8")
