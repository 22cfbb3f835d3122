"""The `unanim` command. Each subcommand imports what it needs only when it runs."""

import gc
import sys
from io import TextIOWrapper

import typer

from unanim.cli.bench import bench, report
from unanim.cli.compare import compare
from unanim.cli.explain import explain
from unanim.cli.fuzz import fuzz
from unanim.cli.listings import backends, models
from unanim.cli.minizinc import export, minizinc_config
from unanim.cli.outcome import reporting_errors
from unanim.cli.solve import solve
from unanim.cli.trace import trace

app = typer.Typer(
    help="Solve a constraint model on any back end, and check that all agree.",
    epilog="Exit codes: 0 an answer, 1 disagreement or solver failure, 2 bad input, "
    "3 no answer in time, 130 Ctrl-C.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    solve,
    explain,
    compare,
    trace,
    export,
    bench,
    report,
    fuzz,
    backends,
    models,
    minizinc_config,
):
    app.command()(reporting_errors(command))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print("unanim", metadata.version("unanim"))
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        # A name in a script that the terminal lacks must not cost the answer.
        sys.stdout.reconfigure(errors="backslashreplace")
    # A count may have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    try:
        app(prog_name="unanim")
    finally:
        # The collector's last look at every module would be a tenth of a short command.
        gc.freeze()
