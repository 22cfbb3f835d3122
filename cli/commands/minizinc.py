"""`unanim export` and `unanim minizinc-config`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from unanim.cli import options
from unanim.cli.outcome import Exit, installed
from unanim.errors import ModelError
from unanim.files import check_writable, write_whole


def export(
    source: options.Source,
    parameters: options.Parameters = None,
    data: options.Data = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="Where to write; standard output if not given."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
) -> Exit:
    """Write a model as a standalone MiniZinc file, or as an MPS or LP file.

    An output named .mps or .lp, perhaps with .gz, gets that format.
    """
    from unanim.benchmarks.sources.finding import load_instances
    from unanim.formats.programs import format_of, write_program

    if output:
        check_writable(output, overwrite=overwrite)
    instances = load_instances(source, options.model_parameters(parameters), data)
    if len(instances) > 1:
        raise ModelError(f"this gives {len(instances)} instances, and a file holds one model")
    model = instances[0].build().model
    if output is None:
        sys.stdout.write(model.to_minizinc())
    elif format_of(output):
        write_program(model, output, overwrite=overwrite)
    else:
        write_whole(output, model.to_minizinc(), overwrite=overwrite)
    return Exit.ANSWER


def minizinc_config(
    install: Annotated[
        bool, Option("--install", help="Register it, so that `minizinc --solver unanim` works.")
    ] = False,
) -> Exit:
    """Print the path of the configuration that makes unanim a MiniZinc solver."""
    from unanim.minizinc.configuration import write_configuration

    with installed():
        print(write_configuration(install=install))
    return Exit.ANSWER
