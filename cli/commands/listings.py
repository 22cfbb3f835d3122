"""`unanim backends` and `unanim models`."""

from typing import Annotated, Any

from typer import Argument

import unanim as cp
from unanim.cli import options
from unanim.cli.outcome import Exit, say, say_json
from unanim.registry import load_backend


def backends(as_json: options.Json = False) -> Exit:
    """List the back ends, and say how to install those that are missing."""
    from unanim.harness.display import Table

    listing: dict[str, dict[str, Any]] = {}
    for name in cp.backend_names():
        try:
            listing[name] = {"installed": True, "version": load_backend(name).version()}
        except cp.BackendError as error:
            listing[name] = {"installed": False, "reason": str(error)}
    if as_json:
        say_json(listing)
    else:
        rows = [
            [name, entry["version"] if entry["installed"] else f"missing: {entry['reason']}"]
            for name, entry in listing.items()
        ]
        say(Table(["back end", "solver"], rows))
    return Exit.ANSWER


def models(
    name: Annotated[str | None, Argument(help="Describe this problem's parameters.")] = None,
    as_json: options.Json = False,
) -> Exit:
    """List the ready-made problems."""
    from unanim.harness.display import Table
    from unanim.models import find, names

    problems = [find(each) for each in ([name] if name else names())]
    listing: dict[str, dict[str, Any]] = {
        problem.name: {
            "summary": problem.summary,
            **{
                key: {
                    each.name: {"default": each.default, "help": each.help, "choices": each.choices}
                    for each in problem.parameters(with_file=with_file)
                }
                for key, with_file in (("parameters", False), ("parameters_with_data", True))
                if problem.read or not with_file
            },
        }
        for problem in problems
    }
    if as_json:
        say_json(listing)
    elif name:
        (entry,) = listing.values()
        say(entry["summary"])
        for key, title in (("parameters", "parameter"), ("parameters_with_data", "with --data")):
            rows = [_parameter_row(*item) for item in entry.get(key, {}).items()]
            if rows:
                say(f"\n{Table([title, 'default', 'meaning'], rows)}")
        if problems[0].read:
            say("\nIt reads an instance from --data FILE.")
    else:
        rows = [[each.name, "yes" if each.read else "", each.summary] for each in problems]
        say(Table(["model", "--data", "problem"], rows))
        say("\n`unanim models NAME` lists a problem's parameters.")
    return Exit.ANSWER


def _parameter_row(name: str, parameter: dict[str, Any]) -> list[str]:
    choices = f": {', '.join(parameter['choices'])}" if parameter["choices"] else ""
    default = "" if parameter["default"] is None else str(parameter["default"])
    return [name, default, parameter["help"] + choices]
