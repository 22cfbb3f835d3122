"""The rows that the engine's counting argument reads, for an explanation to add up."""

from collections.abc import Callable

from unanim.backends.native.translation import problem_of
from unanim.explaining.shortages.rows import NO_MEMBER, Limit, Relaxation, Row
from unanim.flat import FlatModel
from unanim.native.settings import Settings
from unanim.native.specialists.counting.facts import Facts


def relax(flat: FlatModel, causes: dict[int, int], checkpoint: Callable[[], None]) -> Relaxation:
    """Each row of the flat model is guarded by at most one of the literals in `causes`."""
    settings = Settings()
    settings.checkpoint = checkpoint
    facts = Facts(problem_of(flat), set(causes), settings)

    def cause_of(literals: list[int]) -> int:
        [cause] = [causes[literal] for literal in literals] or [NO_MEMBER]
        return cause

    def limits(values: list[int], own: list[int], why: dict[int, list[int]]) -> list[Limit]:
        return [
            Limit(value, cause_of(why[column]) if column in why else NO_MEMBER, own[column])
            for column, value in enumerate(values)
        ]

    rows = []
    for fact in facts.rows:
        rows.append(Row(fact.terms, fact.bound, cause_of(fact.causes)))
        if fact.is_equation:
            negated = {column: -coefficient for column, coefficient in fact.terms.items()}
            rows.append(Row(negated, -fact.bound, rows[-1].cause))
    # The columns after the variables' own are Booleans.
    added = len(facts.columns.lower) - len(flat.lower)
    return Relaxation(
        rows,
        limits(facts.columns.lower, flat.lower + [0] * added, facts.lower_causes),
        limits(facts.columns.upper, flat.upper + [1] * added, facts.upper_causes),
    )
