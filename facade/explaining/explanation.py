"""What `Model.explain` gives, and how it prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from unanim.display import html
from unanim.explaining.repairs import Repair
from unanim.explaining.shortages.shortage import Shortage
from unanim.expressions.traversal import variable_ids
from unanim.expressions.variables import table_of
from unanim.modelling.rules import Member, Rule, listing
from unanim.result import Status
from unanim.support.text import escaped, plural

if TYPE_CHECKING:
    import pandas as pd

_FEW_VARIABLES = 4


@dataclass(frozen=True, repr=False)
class Explanation:
    status: Status
    """Only if it is `infeasible` is there anything to explain."""
    conflict: tuple[Member, ...]
    """Members that cannot hold together, within the variables' domains."""
    minimal: bool
    """Whether it is proven that without any one of them, the others can."""
    repairs: tuple[Repair, ...]
    """Alternatives, each of which touches as few rules as any that was found."""
    smallest: bool
    """Whether it is proven that no repair touches fewer rules."""
    interrupted: bool
    shortage: Shortage | None = None
    """If some rules need more in all than others allow: that sum."""
    _sought_repairs: bool = True

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Those with a member in the conflict."""
        return tuple(dict.fromkeys(member.rule for member in self.conflict))

    @property
    def drop(self) -> tuple[Rule, ...]:
        """The fewest rules without which the model has a solution."""
        return self.repairs[0].rules if self.repairs else ()

    def to_frame(self) -> pd.DataFrame:
        """A row for each member of the conflict: its rule, labels, constraint and source line."""
        from unanim.goals.violations import labelled_frame

        members = self.conflict
        return labelled_frame(
            [member.rule.title for member in members],
            [member.labels for member in members],
            {
                "constraint": [member.text for member in members],
                "source": [member.source for member in members],
            },
        )

    def to_dict(self) -> dict[str, Any]:
        """All of it as plain data."""
        repairs = [
            {
                "rules": [rule.title for rule in repair.rules],
                "ease": [{**_plain(member), "by": by} for member, by in repair.eased.items()],
                "drop": list(map(_plain, repair.dropped)),
                "total": repair.total,
                "least": repair.least,
            }
            for repair in self.repairs
        ]
        return {
            "status": self.status.value,
            "conflict": list(map(_plain, self.conflict)),
            "minimal": self.minimal,
            "shortage": self.shortage and self.shortage.to_dict(),
            "repairs": repairs,
            "smallest": self.smallest,
        }

    def __repr__(self) -> str:
        if self.status is Status.FEASIBLE:
            return "Feasible: the model has a solution, so there is nothing to explain."
        if self.status is Status.UNKNOWN:
            return "Unknown: the search stopped before it found a solution or a conflict."
        repairs = self._repair_lines() if self._sought_repairs else ()
        return "\n".join(map(escaped, [*self._conflict_lines(), *repairs]))

    def _repr_html_(self) -> str:
        return html.page(html.lines([repr(self)], longest=None))

    def _conflict_lines(self) -> Iterator[str]:
        rules: dict[Rule, list[Member]] = {}
        for member in self.conflict:
            rules.setdefault(member.rule, []).append(member)
        count = len(self.conflict)
        size = plural(count, "constraint")
        size += f" of {plural(len(rules), 'rule')}" * (len(rules) < count)
        proof = "minimal" if self.minimal else "not minimal: the search stopped early"
        if self.shortage is not None and not self.minimal:
            proof = "perhaps not minimal"
        yield f"Infeasible: {size} cannot hold{' together' * (count > 1)} ({proof})."
        if self.shortage is not None:
            yield f"  In all, {self.shortage}."
        for rule, members in rules.items():
            whole = len(rule.positions)
            share = f", all {whole}" if len(members) == whole else f", {len(members)} of {whole}"
            yield listing(f"  {rule}{share * (whole > 1)}: ", [each.title for each in members])
        if domains := _domains(self.conflict):
            yield listing("  given the domains ", domains)

    def _repair_lines(self) -> Iterator[str]:
        if not self.repairs:
            yield "The search stopped before it found a repair."
            if self.shortage is not None and (floors := _floors(self.shortage)):
                yield f"  To ease one rule alone, it takes at least {floors}."
            return
        options = " or ".join(_titles(repair.rules) for repair in self.repairs)
        size = plural(len(self.drop), "rule") + (
            "" if self.smallest else ", perhaps not the fewest"
        )
        yield f"To repair it, drop {options} ({size})."
        for repair in self.repairs:
            if repair.eased or len(repair.dropped) < sum(len(r.positions) for r in repair.rules):
                yield _changes(repair)


def _plain(member: Member) -> dict[str, Any]:
    place = {"file": member.file, "line": member.line}
    return {"rule": member.name, "labels": dict(member.labels), "constraint": member.text, **place}


def _titles(rules: Sequence[Rule]) -> str:
    return " and ".join(f'"{rule.title}"' if " " in rule.title else rule.title for rule in rules)


def _floors(shortage: Shortage) -> str:
    rules = (rule for rule in (*shortage.needs, *shortage.allows) if rule is not None)
    floors = {rule: float(shortage.least_easing(rule)) for rule in rules}
    return " or ".join(f"{by:,.6g} of {_titles([rule])}" for rule, by in floors.items() if by)


def _changes(repair: Repair) -> str:
    def title(member: Member) -> str:
        return f"{member.rule.title} " * (len(repair.rules) > 1) + member.title

    steps, items = [], [f"{title(member)} by {by:.12g}" for member, by in repair.eased.items()]
    if repair.eased:
        eased = _titles(list(dict.fromkeys(member.rule for member in repair.eased)))
        total = f"{sum(repair.eased.values()):.12g}" + " in all" * (len(repair.eased) > 1)
        steps.append(f"ease {eased} by {total}")
    if repair.dropped:
        thinned = _titles(list(dict.fromkeys(member.rule for member in repair.dropped)))
        steps.append(f"drop {len(repair.dropped)} of {thinned}")
        items += map(title, repair.dropped)
    proof = "" if repair.least else " (perhaps not the least)"
    if repair.at_least and not repair.least:
        proof = f" (perhaps not the least, which is {repair.at_least:,.12g} or more)"
    return listing(f"  Or just {' and '.join(steps)}{proof}: ", items)


def _domains(conflict: Sequence[Member]) -> list[str]:
    """Those of a small conflict's variables, which may be its real cause."""
    ids = variable_ids([member.expression for member in conflict])
    if not 0 < len(ids) <= _FEW_VARIABLES:
        return []
    owned = [member.expression for member in conflict if member.expression.owner is not None]
    table = max(map(table_of, owned), key=lambda table: len(table.lower))
    return [
        f"{table.label(id)} in "
        f"{[*table.named_values(id).values()] or table.values.get(id) or _span(ends)}"
        for id in ids
        for ends in [table.reals.get(id) or table.domain(id)]
        if table.domain(id) != range(2) or table.named_values(id)
    ]


def _span(values: Sequence[float]) -> str:
    return f"{values[0]}..{values[-1]}"
