"""What a search that found no solution came nearest with, and the rules that this breaks."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from unanim.evaluator import Evaluator
from unanim.modelling.problem import Problem
from unanim.modelling.rules import Member, Rule, listing, members_of
from unanim.reals.values import shown
from unanim.support.text import escaped, plural

if TYPE_CHECKING:
    import pandas as pd


class Attempt:
    """Values that are no solution. `attempt[x]` reads them, as from a result."""

    def __init__(self, problem: Problem, values: list[int], read: Callable[[Any], Any]) -> None:
        self._read = read
        members = members_of(problem)
        holds = Evaluator([member.expression for member in members]).values(values)
        self.broken: dict[Member, float | None] = {
            member: _missed_by(member, values)
            for member, value in zip(members, holds, strict=True)
            if not value
        }
        """Each constraint that they break, and by how much, if it is a numeric limit."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Those with a broken member."""
        return tuple(dict.fromkeys(member.rule for member in self.broken))

    def __getitem__(self, item: Any) -> Any:
        return self._read(item)

    def to_frame(self) -> pd.DataFrame:
        """A row for each broken constraint: its rule, labels, amount, text and source line."""
        from unanim.goals.violations import labelled_frame

        return labelled_frame(
            [member.rule.title for member in self.broken],
            [member.labels for member in self.broken],
            {
                "amount": list(self.broken.values()),
                "constraint": [member.text for member in self.broken],
                "source": [member.source for member in self.broken],
            },
        )

    def to_dicts(self) -> list[dict[str, Any]]:
        """The broken constraints as plain data."""
        return [
            {"rule": member.name, "labels": dict(member.labels), "by": by, "source": member.source}
            for member, by in self.broken.items()
        ]

    def __repr__(self) -> str:
        titles: dict[Rule, list[str]] = {}
        for member, by in self.broken.items():
            missed = "" if by is None else f" by {by:.12g}"
            titles.setdefault(member.rule, []).append(member.title + missed)
        size = f"{plural(len(self.broken), 'constraint')} of {plural(len(titles), 'rule')}"
        lines = [f"The nearest attempt breaks {size}, which need not be the fewest."]
        for rule, items in titles.items():
            share = f", {len(items):,} of {len(rule.positions):,}" * (len(rule.positions) > 1)
            lines.append(listing(f"  {rule}{share}: ", items))
        return "\n".join(map(escaped, lines))


def _missed_by(member: Member, values: list[int]) -> float | None:
    amount = member.amount
    return None if amount is None else shown(Evaluator([amount]).values(values)[0])
