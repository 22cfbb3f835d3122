"""What became of the runs: which answers they gave, and which of those anything confirms."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from unanim.benchmarks.report.summary import Runs
from unanim.harness.display import Table, figure
from unanim.harness.results.rows import Row
from unanim.harness.verdict import RunStatus
from unanim.support.text import plural

CONFIRMED, UNCONFIRMED, UNANSWERED, AT_FAULT = "confirmed", "unconfirmed", "unanswered", "at fault"
STANDINGS = (CONFIRMED, UNCONFIRMED, UNANSWERED, AT_FAULT)
_NO_ANSWER = {
    RunStatus.UNKNOWN: "timed out",
    RunStatus.KILLED: "killed",
    RunStatus.OUT_OF_MEMORY: "out of memory",
    RunStatus.UNSUPPORTED: "unsupported",
}


def standing(row: Row) -> str:
    if row.agrees is False:
        return AT_FAULT
    if row.status in _NO_ANSWER:
        return UNANSWERED
    return CONFIRMED if row.agrees else UNCONFIRMED


def _why_unanswered(row: Row) -> str:
    """Solvers stop a little short of their limit, so only a much earlier end is giving up."""
    is_early = row.status is RunStatus.UNKNOWN and row.total_s < row.time_limit / 2
    return "gave up" if is_early else _NO_ANSWER.get(row.status, "")


def _details(rows: Sequence[Row], kind: str) -> str:
    """The number of runs of that standing, with the causes."""
    chosen = [row for row in rows if standing(row) == kind]
    causes = Counter(
        _why_unanswered(row) or "without a proof"
        for row in chosen
        if kind != AT_FAULT and not row.answer.conclusive
    )
    listed = ", ".join(f"{number} {cause}" for cause, number in causes.most_common())
    return f"{len(chosen)} {kind}" + (f" ({listed})" if listed else "")


def headline(rows: Sequence[Row]) -> str:
    return f"{plural(len(rows), 'run')}: {', '.join(_details(rows, k) for k in STANDINGS)}."


def standing_table(rows: Sequence[Row]) -> Table:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        counts[row.backend].update(["runs", standing(row)])
    columns = ["runs", *STANDINGS]
    lines = [[name, *(str(own[column]) for column in columns)] for name, own in counts.items()]
    return Table(["back end", *columns], lines, columns)


def fault_table(rows: Sequence[Row]) -> Table:
    faulty = [[*_place(row), row.note] for row in rows if row.agrees is False]
    return Table(["family", "instance", "back end", "fault"], faulty)


def stopped_table(rows: Sequence[Row]) -> Table:
    """The unanswered runs that did not end by themselves, or never began."""
    lines = [
        [*_place(row), str(row.seed), _why_unanswered(row), row.note]
        for row in rows
        if standing(row) == UNANSWERED and row.status is not RunStatus.UNKNOWN
    ]
    return Table(["family", "instance", "back end", "seed", "outcome", "note"], lines, ["seed"])


def _place(row: Row) -> list[str]:
    return [row.family or row.model, row.instance, row.backend]


def outcome(runs: Runs) -> str:
    """The time of a proof, or what the runs came to instead."""
    if runs.solved:
        seconds = f"{statistics.fmean(runs.proof_times):.{3 if runs.seconds() > 0.01 else 4}f} s"
        share = f"{len(runs.proof_times)} of {len(runs.rows)} runs prove it, in "
        return seconds if runs.solved == 1 else share + seconds
    kinds = Counter(_shortfall(row, runs.objective) for row in runs.rows)
    if len(kinds) == 1:
        return next(iter(kinds))
    return ", ".join(f"{kind} ({number} of {len(runs.rows)})" for kind, number in kinds.items())


def _shortfall(row: Row, objective: float | None) -> str:
    if row.agrees is False:
        return AT_FAULT
    if row.answer.conclusive:
        return "too late"
    return _why_unanswered(row) or f"{figure(objective)} unproven".lstrip()


def answer(rows: Sequence[Row]) -> tuple[str, str]:
    """What the sound runs of one instance say together, and whether that is confirmed."""
    sound = [row for row in rows if standing(row) in (CONFIRMED, UNCONFIRMED)]
    if not sound:
        return "", AT_FAULT if any(row.agrees is False for row in rows) else UNANSWERED
    proofs = [row for row in sound if row.answer.conclusive]
    text = _proven(proofs[0]) if proofs else _best_known(sound)
    return text, CONFIRMED if any(row.agrees for row in sound) else UNCONFIRMED


def _proven(row: Row) -> str:
    if row.count is not None:
        return plural(row.count, "solution")
    if row.status is RunStatus.OPTIMAL:
        return f"optimum {figure(row.objective)}"
    return "a solution" if row.status is RunStatus.FEASIBLE else row.status.value


def _best_known(rows: Sequence[Row]) -> str:
    objectives = [row.objective for row in rows if row.objective is not None]
    bounds = [row.bound for row in rows if row.bound is not None]
    sense = rows[0].sense
    if sense is None or not objectives:
        return "a solution"
    best, tightest = (min, max) if sense.sign > 0 else (max, min)
    bound = f", bound {figure(tightest(bounds))}" if bounds else ""
    return f"best {figure(best(objectives))}{bound}"
