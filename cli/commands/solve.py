"""`unanim solve`."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import unanim as cp
from unanim.benchmarks.sources.finding import load_instances
from unanim.cli import options
from unanim.cli.answering import Reply, Session, summary
from unanim.cli.outcome import Exit, installed, say, say_json, warn
from unanim.harness.text import backend_and_options
from unanim.harness.verdict import Answer, RunStatus, combine
from unanim.plotting import check_picture
from unanim.registry import load_backend, resolve_name
from unanim.solving.textbook_options import is_textbook
from unanim.support.text import plural


def solve(
    source: options.Source,
    parameters: options.Parameters = None,
    data: options.Data = None,
    backend: Annotated[
        str | None,
        Option(metavar="B", help="A back end, with any options, as in native+learning=false."),
    ] = None,
    every: Annotated[bool, Option("--all", help="Print every solution.")] = False,
    count: Annotated[bool, Option("--count", help="Only count the solutions.")] = False,
    optimal: Annotated[
        bool, Option("--optimal", help="With --all or --count: only the optimal solutions.")
    ] = False,
    violations: Annotated[
        bool, Option("--violations", help="Also give the soft rules that the solution breaks.")
    ] = False,
    stats: Annotated[
        bool, Option("--stats", help="Also give the search's counts, and each worker's part.")
    ] = False,
    log: Annotated[
        bool, Option("--log", help="Print what is recognised, and each improvement.")
    ] = False,
    time_limit: Annotated[
        float | None, Option(metavar="S", help="Seconds for the whole job, building included.")
    ] = None,
    gap: Annotated[
        float | None,
        Option(min=0, metavar="SHARE", help="Stop once the bound is this near: 0.01 for 1%."),
    ] = None,
    absolute_gap: Annotated[
        float | None,
        Option(min=0, metavar="X", help="Stop once the bound is within X of the objective."),
    ] = None,
    patience: Annotated[
        float | None,
        Option(min=0, metavar="S", help="Stop after S seconds without a better solution."),
    ] = None,
    workers: Annotated[
        int | None,
        Option(min=1, metavar="N", help="How many to use.  [default: 1; for auto, every core]"),
    ] = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the (first) solution: FILE.png, .svg, .pdf or .jpg."),
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> Exit:
    """Solve a model: find a solution or the best one, or list or count them all."""
    if every and count:
        raise cp.ModelError("choose either --all or --count")
    if violations and (every or count):
        raise cp.ModelError("--violations is for one solution, not for --all or --count")
    stop_rules = {"gap": gap, "absolute_gap": absolute_gap, "patience": patience}
    if (every or count) and any(value is not None for value in stop_rules.values()):
        raise cp.ModelError("--gap, --absolute-gap and --patience are not for --all or --count")
    if plot is not None:
        if count:
            raise cp.ModelError("--count gives no solution for --plot to draw")
        check_picture(plot, overwrite=overwrite)
    if time_limit is not None and not time_limit >= 0:
        raise cp.ModelError(f"--time-limit must be a number of seconds, not {time_limit}")
    name, backend_options = backend_and_options(backend) if backend else (None, {})
    with installed():
        loaded = load_backend(name)
    workers = workers or loaded.default_workers()
    started = time.monotonic()
    deadline = None if time_limit is None else started + time_limit
    instances = load_instances(
        source, options.model_parameters(parameters), data, deadline=deadline
    )
    session = Session(
        ask=Session.count if count else Session.list_all if every else Session.solve,
        backend=name,
        settings={"options": backend_options, "seed": seed, "log": log, **stop_rules},
        optimal=optimal,
        time_limit=time_limit,
        started=started,
        as_json=as_json,
        has_many=len(instances) > 1,
        must_plot=plot is not None,
        with_violations=violations,
        with_stats=stats or is_textbook(backend_options),
    )
    if session.has_many and (workers > 1 or cluster is not None) and not (every or plot):
        from unanim.cli.batch import side_by_side

        session.settings |= {"workers": max(workers // len(instances), 1), "progress": False}
        coming = side_by_side(session, instances, workers, cluster)
    else:
        session.settings |= {"workers": workers, "executor": cluster}
        coming = session.answer_all(instances)

    replies = [Reply(Answer(RunStatus.UNKNOWN))] * len(instances)
    try:
        with closing(coming):
            for place, reply in enumerate(coming):
                replies[place] = reply
    except KeyboardInterrupt:
        session.interrupted = True

    answer = combine([reply.answer for reply in replies])
    (_conclude_in_json if as_json else _conclude)(session, answer, replies)
    if plot is not None and session.first is None:
        warn(f"{plot} is not written: there is no solution to draw")
    elif plot is not None and session.first is not None:
        built, result = session.first
        built.plot(result, plot, overwrite=overwrite)
    if session.interrupted:
        return Exit.INTERRUPTED
    unfinished = answer.status is RunStatus.UNKNOWN or ((count or every) and answer.count is None)
    return Exit.NO_ANSWER if unfinished else Exit.ANSWER


def _conclude(session: Session, answer: Answer, replies: Sequence[Reply]) -> None:
    if session.with_stats:
        counts = [f"{name} {total:,}" for name, total in _total_stats(replies).items()]
        say(f"Search: {', '.join(counts) or 'no statistics'}")
        for name, own in _total_workers(replies).items():
            gains = f"{plural(own['solutions'], 'solution')}, {plural(own['bounds'], 'bound')}"
            say(f"  {name}: {own['share']:.0%} of the time, {gains}")
    solved = sum(reply.answer.has_solution for reply in replies)
    outcome = f"{solved} of {len(replies)} solved" if session.has_many else summary(answer)
    seconds = time.monotonic() - session.started
    say(f"{outcome} ({resolve_name(session.backend)}, {seconds:.3f} s)")


def _conclude_in_json(session: Session, answer: Answer, replies: Sequence[Reply]) -> None:
    def gathered(each: list[Any]) -> Any:
        return each if session.has_many else each[0]

    content = {key: getattr(answer, key) for key in ("status", "objective", "bound", "count")}
    for key in ("violations", "objectives", "stopped", "nearest"):
        each = [(reply.details or {}).get(key) for reply in replies]
        if any(given is not None for given in each):
            content[key] = gathered(each)
    if session.with_stats:
        workers = _total_workers(replies)
        content["stats"] = _total_stats(replies) | ({"workers": workers} if workers else {})
    content["values"] = gathered([reply.values for reply in replies])
    say_json(content | {"seconds": time.monotonic() - session.started})


def _total_stats(replies: Sequence[Reply]) -> dict[str, Any]:
    totals = Counter[str]()
    for reply in replies:
        totals.update((reply.details or {}).get("stats", {}))
    return totals


def _total_workers(replies: Sequence[Reply]) -> dict[str, dict[str, Any]]:
    totals: dict[str, Counter[str]] = {}
    for reply in replies:
        for name, figures in (reply.details or {}).get("workers", {}).items():
            totals.setdefault(name, Counter()).update(figures)
    seconds = sum(each["seconds"] for each in totals.values()) or 1
    return {name: {**each, "share": each["seconds"] / seconds} for name, each in totals.items()}
