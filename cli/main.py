"""The `unanim` command. It loads only the subcommand that is asked for."""

import gc
import sys
from collections.abc import Iterable
from importlib import import_module
from io import TextIOWrapper

from unanim.support.collector import without_collector

with without_collector(for_imports=True):
    import typer

    from unanim.cli.outcome import reporting_errors

COMMANDS = {
    "solve": "solve",
    "explain": "explain",
    "compare": "compare",
    "trace": "trace",
    "export": "minizinc",
    "bench": "bench",
    "report": "bench",
    "fuzz": "fuzz",
    "backends": "listings",
    "models": "listings",
    "minizinc-config": "minizinc",
}
"""Each one's module, in which a function has its name."""


@without_collector(for_imports=True)
def application(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        help="Solve a constraint model on any back end, and check that all agree.",
        epilog="Exit codes: 0 an answer, 1 disagreement or solver failure, 2 bad input, "
        "3 no answer in time, 130 Ctrl-C.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in commands:
        module = import_module(f"unanim.cli.commands.{COMMANDS[name]}")
        command = getattr(module, name.replace("-", "_"))
        # Left to itself, the list of commands would cut this line short.
        summary = (command.__doc__ or "").partition("\n")[0]
        app.command(name, short_help=summary)(reporting_errors(command))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print("unanim", metadata.version("unanim"))
        raise typer.Exit


def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    # What was imported lives to the end, so the collector need never look at it.
    gc.freeze()
    # A large model is many objects and little garbage.
    gc.set_threshold(10_000)
    if isinstance(sys.stdout, TextIOWrapper):
        # A name in a script that the terminal lacks must not cost the answer.
        sys.stdout.reconfigure(errors="backslashreplace")
    # A count may have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    try:
        application(COMMANDS.keys() & sys.argv[1:2] or COMMANDS)(prog_name="unanim")
    finally:
        # Its last look at every module would be a tenth of a short command.
        gc.freeze()
