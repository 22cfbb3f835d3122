"""Describes a whole model for a person to read."""

from __future__ import annotations

from itertools import islice

from unanim.expressions.arrays.axes import axes_of, member_name, size_of
from unanim.modelling.declaration import declarations
from unanim.modelling.members import named_members
from unanim.modelling.problem import Problem
from unanim.support.text import escaped

_LISTED_LINES = 200


def describe_problem(problem: Problem) -> str:
    table = problem.table
    variables = []
    for ids, name, shape, boolean in declarations(table):
        label = name or table.label(ids[0]) + (f" to {table.label(ids[-1])}" if shape else "")
        span = f"{min(table.lower[ids.start : ids.stop])}..{max(table.upper[ids.start : ids.stop])}"
        if ids[0] in table.reals:
            lows, highs = zip(*map(table.reals.__getitem__, ids), strict=True)
            span = f"real {min(lows)}..{max(highs)}"
        named = list(table.named_values(ids[0]).values())
        values = "bool" if boolean else named or table.values.get(ids[0]) or span
        sizes = [f"{len(axis)} {axis.name}" for axis in axes_of(shape) or ()] or map(str, shape)
        variables.append(f"{label}: {' x '.join(sizes)}{' of ' * bool(shape)}{values}")
    constraints = [
        f"{member_name(name, labels)}: {constraint}" if name or labels else str(constraint)
        for name, labels, constraint in islice(named_members(problem), _LISTED_LINES)
    ]
    places = [origin[3] for origin in problem.origins]
    total = sum(size_of(place.axes) if place and place.is_block else 1 for place in places)
    lines = ["variables", *_listed(variables[:_LISTED_LINES], len(variables))]
    lines += ["constraints", *_listed(constraints, total)]
    goals = problem.stated_goals()
    rules = goals.preferences
    if rules:
        lines += ["soft rules", *_listed(list(map(str, rules[:_LISTED_LINES])), len(rules))]
    for priority, (sense, objective) in sorted(goals.stated.items(), reverse=True):
        lines += [sense + f" at priority {priority}" * bool(priority), f"  {objective}"]
    return "\n".join(lines)


def _listed(lines: list[str], total: int) -> list[str]:
    rest = [f"... and {total - len(lines):,} more"] if total > len(lines) else []
    return [f"  {escaped(line)}" for line in lines + rest]
