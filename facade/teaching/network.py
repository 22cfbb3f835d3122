"""A model as a textbook sees it: separate constraints, each lowered on its own.

Lowering a whole model folds constraints into domains and lets them share auxiliaries. That
would prune behind the back of a weak inference, and hide which constraint removed a value.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any, NamedTuple

from unanim.backend import Backend
from unanim.catalogue.values.distinct import AllDifferent, all_different
from unanim.errors import RangeError, UnsupportedError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import ConstraintCall
from unanim.expressions.nodes import Comparison, Junction, Scaled, as_boolean
from unanim.expressions.relations import NE
from unanim.expressions.traversal import SMALL, bottom_up, conjuncts, variable_ids, with_operands
from unanim.expressions.variables import BoolVar, LinearBlock, VariableSum, VariableTable
from unanim.flat import NO_SOURCE, FlatModel
from unanim.lowering.lower import Lowering
from unanim.modelling.problem import Problem
from unanim.reals.scaling import scaled

MAX_PARTS = 500_000
MOST_PAIRED = 128


class Part(NamedTuple):
    """One constraint of the network, or the objective."""

    expression: Expr
    scope: list[int]
    source: int
    """The position of the model's constraint that it belongs to, or `NO_SOURCE`."""
    members: Sequence[Any] = ()
    """If it stands for several parts on the same two variables: those."""


@dataclass(frozen=True)
class ConstraintNetwork:
    domains: list[Sequence[int]]
    parts: list[Part]
    shape_of: list[int]
    shapes: list[FlatModel]
    """Parts that differ only in their variables share one, over the places of the scope."""


def split(problem: Problem, keeps_globals: bool = False) -> list[Part]:
    """The pairwise form: conjunctions, arrays and `all_different` come apart, and all that is
    said about one pair of variables is one constraint.

    With `keeps_globals`, an `all_different` also stays whole and, if it is long, only that.
    """
    groups: dict[Hashable, list[Part]] = {}
    count = 0
    for source, constraint in enumerate(problem.constraints):
        for piece in conjuncts(constraint):
            members = _distinct_members(piece)
            made = [piece] if keeps_globals or not members else []
            if keeps_globals and len(members) > MOST_PAIRED:
                members = []
            count += len(made) + len(members) * (len(members) - 1) // 2
            if count > MAX_PARTS:
                where = problem.constraint(source)
                raise UnsupportedError(
                    f"taken one at a time, the constraints number more than {MAX_PARTS:,} "
                    f"({where.file}:{where.line})"
                )
            whole = [(each, variable_ids([each])) for each in made]
            for each, scope in chain(whole, _pairs(piece, members) if members else ()):
                key = tuple(scope) if len(scope) == 2 else len(groups)
                groups.setdefault(key, []).append(Part(each, scope, source))
    return [group[0] if len(group) == 1 else _merged(group) for group in groups.values()]


def _merged(members: list[Part]) -> Part:
    expression = Junction(True, [as_boolean(member.expression) for member in members])
    return members[0]._replace(expression=expression, members=members)


def _distinct_members(node: Expr) -> list[Expr]:
    is_distinct = isinstance(node, ConstraintCall) and isinstance(
        node.application.definition, AllDifferent
    )
    return node.operands() if is_distinct and len(node.operands()) > 2 else []


def _pairs(node: Any, members: list[Expr]) -> Iterator[tuple[BoolExpr, list[int]]]:
    ignoring = node.application.options.get("ignoring")
    scoped = [(member, variable_ids([member])) for member in members]
    for (first, first_ids), (second, second_ids) in combinations(scoped, 2):
        scope = sorted({*first_ids, *second_ids})
        if ignoring:
            yield all_different.node([first, second], ignoring=ignoring), scope
        else:
            yield Comparison(first, NE, second), scope


def require_integers(problem: Problem) -> None:
    if problem.table.reals:
        raise UnsupportedError("textbook search and propagation take no real variables")


def network_of(
    problem: Problem,
    backend: Backend,
    keeps_globals: bool,
    optimise: bool,
    pause: Callable[[], None],
) -> ConstraintNetwork:
    """Unless it is to `optimise`, an objective need only be defined."""
    table = problem.table
    require_integers(problem)
    domains = [table.domain(id) for id in range(len(table.lower))]
    parts = split(problem, keeps_globals)
    if problem.objective is not None:
        objective = scaled(problem.objective)[0]
        parts.append(Part(objective, variable_ids([objective]), NO_SOURCE))
    numbers: dict[Hashable, int] = {}
    kinds = [
        numbers.setdefault((domain, isinstance(table.variable(id), BoolVar)), len(numbers))
        for id, domain in enumerate(domains)
    ]
    network = ConstraintNetwork(domains, parts, [], [])
    known: dict[Hashable, int] = {}
    for number, part in enumerate(parts):
        pause()
        key: Hashable = number
        if part.expression.size <= SMALL and part.source != NO_SOURCE:
            places = {id: place for place, id in enumerate(part.scope)}
            key = (_signature(part.expression, places), *(kinds[id] for id in part.scope))
        if key not in known:
            known[key] = len(network.shapes)
            network.shapes.append(_lowered(problem, part, backend, optimise, pause))
        network.shape_of.append(known[key])
    return network


def _signature(node: Expr, places: dict[int, int]) -> Hashable:
    if node.id >= 0:
        return places[node.id]
    if isinstance(node, (VariableSum, Scaled)):
        return _shifted(node, places)
    if isinstance(node, LinearBlock):
        return node
    if isinstance(node, Junction):
        return Junction, node.needs_all, *[_signature(member, places) for member in node.members]
    if isinstance(node, Comparison):
        (left, added), (right, taken) = _shifted(node.left, places), _shifted(node.right, places)
        return Comparison, left, node.relation, right, added - taken
    return _frozen(node.recipe([_Operand(_signature(each, places)) for each in node.operands()]))


def _shifted(node: Expr, places: dict[int, int]) -> tuple[Hashable, int]:
    """The signature of a side without its constant, and that. Only their difference matters."""
    if isinstance(node, VariableSum):
        return (VariableSum, *map(places.get, node.ids), *node.coefficients), node.constant
    if isinstance(node, Scaled):
        return (Scaled, _signature(node.operand, places), node.factor), node.offset
    return _signature(node, places), 0


class _Operand(NamedTuple):
    signature: Hashable


def _frozen(item: Any) -> Hashable:
    """The recipe of a node, made hashable."""
    if isinstance(item, dict):
        return tuple((name, _frozen(value)) for name, value in item.items())
    if isinstance(item, _Operand):
        return _Operand, item.signature
    if isinstance(item, list) or (type(item) is tuple and not _is_hashable(item)):
        return type(item), *map(_frozen, item)
    return item if _is_hashable(item) else id(item)


def _is_hashable(item: object) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return True


def _lowered(
    problem: Problem, part: Part, backend: Backend, optimise: bool, pause: Callable[[], None]
) -> FlatModel:
    table, expression = _alone(problem.table, part)
    if _distinct_members(expression) and "strength" not in expression.application.options:
        call = expression.application
        expression = all_different.node(*call.arguments, **call.options, strength="domain")
    lowering = Lowering(table, backend, True, pause)
    try:
        if part.source != NO_SOURCE:
            lowering.post([expression])
        elif optimise:
            lowering.minimise(expression, -1 if problem.sense == "maximize" else 1)
        else:
            lowering.require_defined(expression)
    except (UnsupportedError, RangeError) as error:
        raise UnsupportedError(f"{error} (in `{part.expression!s:.80}`)") from None
    lowering.close()
    return lowering.flat


def _alone(whole: VariableTable, part: Part) -> tuple[VariableTable, Any]:
    """A table of only the part's variables, and its expression over those."""
    table = VariableTable()
    places = {}
    for id in part.scope:
        is_boolean = isinstance(whole.variable(id), BoolVar)
        places[id] = table.declare([whole.lower[id]], [whole.upper[id]], None, (), is_boolean)
        if id in whole.values:
            table.values[places[id]] = whole.values[id]
    moved: dict[Expr, Expr] = {}
    for node in bottom_up([part.expression]):
        if node.id >= 0:
            moved[node] = table.variable(places[node.id])
        elif isinstance(node, (VariableSum, LinearBlock)):
            make, (_, ids, *rest) = node.recipe([])
            moved[node] = make(table, [places[id] for id in ids], *rest)
        else:
            moved[node] = with_operands(node, [moved[operand] for operand in node.operands()])
    return table, moved[part.expression]
