"""`unanim trace`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from unanim.cli import options
from unanim.cli.outcome import Exit, say, warn
from unanim.files import check_writable
from unanim.solving.textbook_options import CHOICES, DEFAULT_LIMIT, DEFAULTS


def _choice(name: str) -> object:
    return Option(metavar="NAME", help=f"One of {', '.join(CHOICES[name])}.")


def trace(
    source: options.Source,
    parameters: options.Parameters = None,
    data: options.Data = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write the viewer.")] = None,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Write the tree alone.")] = None,
    inference: Annotated[str, _choice("inference")] = DEFAULTS["inference"],
    variables: Annotated[str, _choice("variables")] = DEFAULTS["variables"],
    values: Annotated[str, _choice("values")] = DEFAULTS["values"],
    on_failure: Annotated[str, _choice("on_failure")] = DEFAULTS["on_failure"],
    brancher: Annotated[
        str | None, Option(metavar="FILE.py:NAME", help="A brancher of your own.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Search for every solution.")] = False,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="The most steps to record.")
    ] = DEFAULT_LIMIT,
    board: Annotated[
        str, Option(metavar="NAME", help="One of auto, queens, grid, graph, none.")
    ] = "auto",
    time_limit: Annotated[float, Option(metavar="S", help="Seconds for the search.")] = 10,
    overwrite: options.Overwrite = False,
) -> Exit:
    """Record a textbook search, to step through in a browser.

    Without a file to write, it prints the tree.
    """
    from unanim.benchmarks.sources.finding import load_instances
    from unanim.teaching.tracing import is_trace_file, write_trace

    for path in filter(None, (html, svg)):
        check_writable(path, overwrite=overwrite or is_trace_file(path))
    instance, *others = load_instances(source, options.model_parameters(parameters), data)
    if others:
        warn(f"tracing only the first of {len(others) + 1} instances")
    built = instance.build()
    recorded = built.model.trace(
        names={built.outputs[output]: names for output, names in (built.names or {}).items()},
        inference=inference,
        variables=variables,
        values=values,
        on_failure=on_failure,
        all_solutions=every,
        limit=limit,
        board=board,
        time_limit=time_limit,
        title=" ".join([Path(source).name, *([data.name] if data else []), *(parameters or [])]),
        **({"brancher": brancher} if brancher else {}),
    )
    if html:
        write_trace(html, recorded.to_html(), overwrite)
    if svg:
        write_trace(svg, recorded.to_svg(), overwrite)
    say("\n".join(recorded.summary()) if html or svg else recorded)
    return Exit.ANSWER if recorded.is_finished else Exit.NO_ANSWER
