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
    """Write a model as a standalone MiniZinc file."""
    from unanim.benchmarks.sources.finding import load_instances

    if output:
        check_writable(output, overwrite=overwrite)
    instances = load_instances(source, options.model_parameters(parameters), data)
    if len(instances) > 1:
        raise ModelError(f"this gives {len(instances)} instances, and a file holds one model")
    text = instances[0].build().model.to_minizinc()
    if output:
        write_whole(output, text, overwrite=overwrite)
    else:
        sys.stdout.write(text)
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
