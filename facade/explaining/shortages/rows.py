"""The linear rows that a model's members imply, as the engine's counting argument reads them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple, Protocol, cast

from unanim.expressions.calls import ConstraintCall
from unanim.expressions.nodes import Comparison, as_boolean, constant_value
from unanim.expressions.numbers import exact
from unanim.expressions.relations import NE
from unanim.expressions.variables import VariableTable
from unanim.flat import FlatModel
from unanim.goals.limits import may_be_undefined
from unanim.lowering.lower import Lowering
from unanim.modelling.rules import Member
from unanim.reals.scaling import scaled
from unanim.registry import load_backend

NO_MEMBER = -1
_SUMS = frozenset(
    {"at_least", "at_most", "bin_packing", "cardinality", "exactly", "knapsack", "sliding_sum"}
)
"""The globals that decompose into a few sums. Others would give many rows, and no count."""
_DEEPEST_LOGIC = 3


class Row(NamedTuple):
    """`sum(coefficient * column) <= bound`, if its cause holds."""

    terms: dict[int, int]
    bound: int
    cause: int


class Limit(NamedTuple):
    """One bound of a column, which its cause has tightened from that of its domain."""

    value: int
    cause: int
    of_domain: int


class Relaxation(NamedTuple):
    """Every solution satisfies it. A cause is `NO_MEMBER` for what holds by definition."""

    rows: list[Row]
    lower: list[Limit]
    upper: list[Limit]


class Relaxer(Protocol):
    """What the native back end offers beyond solving."""

    def relax(
        self, flat: FlatModel, causes: dict[int, int], checkpoint: Callable[[], None]
    ) -> Relaxation:
        """`causes` says which cause each assumed literal stands for."""


def relaxation_of(
    table: VariableTable,
    members: list[Member],
    positions: Iterable[int],
    checkpoint: Callable[[], None],
) -> Relaxation:
    """Its causes are positions of members. A comparison's row has the comparison's own scale."""
    chosen = [at for at in positions if is_limit(members[at]) or _gives_rows(members[at])]
    table, backend = table.extended(), load_backend("native")
    first = table.declare([0] * len(chosen), [1] * len(chosen), None, (len(chosen),), True)
    lowering = Lowering(table, backend, True, checkpoint)
    others = []
    for switch, member in enumerate(map(members.__getitem__, chosen), first):
        if is_limit(member):
            lowering.post_unreduced(cast(Comparison, member.expression), switch)
        else:
            others.append(~as_boolean(table.variable(switch)) | member.expression)
    lowering.post(others)
    lowering.close()
    return cast(Relaxer, backend).relax(lowering.flat, dict(enumerate(chosen, first)), checkpoint)


def is_limit(member: Member) -> bool:
    node = member.expression
    if not isinstance(node, Comparison) or node.relation == NE:
        return False
    return not (may_be_undefined(node.left) or may_be_undefined(node.right))


def is_exact_limit(member: Member, unit: Fraction) -> bool:
    """Whether its row is missed by just as much as it is; not so if its limit was rounded."""
    node = member.expression
    if not isinstance(node, Comparison) or not is_limit(member):
        return False
    limits = (constant_value(side) for side in node.written[::2])
    return all((exact(limit) / unit).denominator == 1 for limit in limits if limit)


def _gives_rows(member: Member) -> bool:
    node = member.expression
    if isinstance(node, ConstraintCall):
        definition = node.application.definition
        return definition.is_built_in and definition.name in _SUMS
    return node.nesting <= _DEEPEST_LOGIC and not member.is_global


class Units(dict[Member, Fraction]):
    """Remembers each member's unit, since finding it scales the whole comparison again."""

    def __missing__(self, member: Member) -> Fraction:
        return self.setdefault(member, _unit_of(member))


def _unit_of(member: Member) -> Fraction:
    """What 1 in its row is in the units that the user wrote, before decimals were scaled away."""
    node = member.expression
    if not isinstance(node, Comparison) or node.unscaled is None:
        return Fraction(1)
    left, relation, right = node.written
    # A constant limit is rounded to the other side's scale.
    sides = [side for side in (left, right) if relation <= NE or constant_value(side) is None]
    return Fraction(1, math.lcm(*(scaled(side)[1] for side in sides)))
