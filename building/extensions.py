"""From groups of typed modules to the extensions that setuptools compiles.

mypyc's stages are called one by one, so that its IR and its C can be improved on the way.
"""

import platform
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from mypy.build import BuildResult
from mypy.fscache import FileSystemCache
from mypyc.build import construct_groups, get_mypy_config, mypycify
from mypyc.codegen import emitmodule
from mypyc.errors import Errors
from mypyc.ir.module_ir import ModuleIRs
from mypyc.irbuild.mapper import Mapper
from mypyc.options import CompilerOptions
from setuptools import Extension

from building import gcc
from building.borrowing import borrow_loads
from building.effects import Effects
from building.failures import simplify_failures

KERNEL = "unanim._kernel"
FACADE = "unanim._facade"

Groups = list[tuple[list[str], str | None]]
"""The files of each shared library, and its name."""


class Program(NamedTuple):
    """What mypyc's last stage needs, in the order of its parameters."""

    groups: emitmodule.Groups
    modules: ModuleIRs
    checked: BuildResult
    mapper: Mapper
    options: CompilerOptions


def extensions(groups: Groups, folder: Path) -> list[Extension]:
    """`folder` takes the C and mypy's cache."""
    program = translate(groups, folder)
    files = emitmodule.compile_ir_to_c(*program)
    libraries = sorted(
        (each.path, each.include_dirs, each.internal)
        for each in emitmodule.collect_source_dependencies(program.modules)
    )
    found = mypycify(
        _arguments(groups, folder),
        separate=groups,
        skip_cgen_input=([files[name] for _, name in program.groups], libraries),
        opt_level="2",
        debug_level="0",
        target_dir=str(folder / "c"),
    )
    if "GCC" in platform.python_compiler():
        for extension in found:
            name = extension.name.removesuffix("__mypyc")
            if name == extension.name:
                gcc.tune_shim(extension)
            else:
                gcc.tune(extension, is_kernel=name == KERNEL, is_facade=name == FACADE)
    # The largest start first, so that all cores finish at about the same time.
    return sorted(found, key=lambda each: -sum(Path(c).stat().st_size for c in each.sources))


def translate(groups: Groups, folder: Path) -> Program:
    """Check the modules' types, and make their IR."""
    options = CompilerOptions(separate=True, target_dir=str(folder / "c"))
    # With several groups, mypyc expects subclasses anywhere, and so checks at every use of an
    # attribute that it is set. Here, a class with subclasses in a later group says so.
    options.global_opts = True
    # mypyc can crash on classes that it reads back from its cache.
    shutil.rmtree(folder / "mypyc-cache", ignore_errors=True)
    files = FileSystemCache()
    _, sources, settings = get_mypy_config(_arguments(groups, folder), None, options, files)
    members = construct_groups(sources, groups, True, None)
    checked = emitmodule.parse_and_typecheck(sources, settings, options, members, files)
    checked.manager.metastore.close()
    if checked.errors:
        sys.exit("\n".join(checked.errors))
    mapper = Mapper({source.module: name for group, name in members for source in group})
    errors = Errors(settings)
    modules = emitmodule.compile_modules_to_ir(checked, mapper, options, errors)
    if errors.num_errors:
        sys.exit("\n".join(errors.new_messages()))

    effects = Effects([function for module in modules.values() for function in module.functions])
    # Threads share the facade's objects, whereas each engine belongs to one solve.
    engine = [module for name, module in modules.items() if mapper.group_map[name] != FACADE]
    functions = [function for module in engine for function in module.functions]
    for function in functions:
        borrow_loads(function, effects)
    simplify_failures(functions)
    return Program(members, modules, checked, mapper, options)


def _arguments(groups: Groups, folder: Path) -> list[str]:
    # Type errors in modules that are only imported are the test command's business.
    options = ["--ignore-missing-imports", "--follow-imports=silent", "--no-warn-unused-ignores"]
    modules = [module for members, _ in groups for module in members]
    return [*options, f"--cache-dir={folder / 'mypyc-cache'}", *modules]
