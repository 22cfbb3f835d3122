"""Quantities that are handed on from each node to its successor, such as a load or the time."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.problem import EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.functions import Element
from unanim.native.specialists.fleets.reading.conditions import Condition, find_conditions
from unanim.native.specialists.tours.detection import CostedCircuit
from unanim.native.support.buffers import filled, integers
from unanim.native.support.union_find import UnionFind

NOTHING: Final = -1
"""In place of a variable: the constant 0."""
MAX_VALUE: Final = 1 << 40
UNBOUND: Final = -(1 << 50)
"""The weight of an arc that hands nothing on."""


@final
class Dimension:
    """If a solution has the arc from `tail` to `head`, then
    `variables[head] >= sources[tail] + weights[tail * size + head]`.
    """

    def __init__(self, variables: list[int]) -> None:
        size = len(variables)
        self.size: i64 = size
        self.variables = variables
        self.sources = [NOTHING] * size
        self.weights = filled(size * size, UNBOUND)
        self.is_exact = True
        """Whether all of those are equations, wherever a node is its own source."""
        self.has_bare_nodes = False
        """Whether some nodes have no variable at all. Then those are the depots."""
        self.rows: set[Linear] = set()
        self.elements: list[Element] = []
        self.clauses: set[int] = set()
        """The rows and clauses that say no more than this."""

    def carries(self, node: int) -> bool:
        """Whether what arrives at the node goes on from it."""
        if self.sources[node] == NOTHING or self.sources[node] != self.variables[node]:
            return False
        if self.has_bare_nodes:
            return True
        size = self.size
        head: i64 = node
        for tail in range(size):
            if tail != head and self.weights[tail * size + head] != UNBOUND:
                return True
        return False

    def is_sound(self, problem: Problem) -> bool:
        """Whether it is worth following, and no sum along a route can overflow."""
        for variable in self.variables + self.sources:
            if variable != NOTHING and problem.magnitude(variable) > MAX_VALUE:
                return False
        return len([node for node in range(self.size) if self.carries(node)]) >= 2

    def take(self, row: Linear, condition: Condition | None) -> None:
        self.rows.add(row)
        if condition is not None:
            self.clauses.add(condition.clause)


@final
class Transit:
    """`an element's result >= source + weights[successor]`, as one row has it."""

    def __init__(self, source: int, weights: vec[i64], is_exact: bool) -> None:
        self.source = source
        self.weights = weights
        self.is_exact = is_exact
        self.row: Linear | None = None
        self.condition: Condition | None = None


@final
class DimensionReader:
    """Reads `element(values, successor) >= own value + legs`, perhaps for some successors only,
    and `successor == head => value of the head >= own value + constant`.
    """

    def __init__(self, circuit: CostedCircuit) -> None:
        self.problem = circuit.problem
        self.shifted = circuit.shifted
        self.successors = circuit.successors
        self.size = len(circuit.successors)
        self.legs = circuit.legs
        self.conditions = find_conditions(circuit.problem, circuit.legs)

    def read(self) -> list[Dimension]:
        found = self._through_elements() + self._through_arcs()
        return [dimension for dimension in found if dimension.is_sound(self.problem)]

    def _through_elements(self) -> list[Dimension]:
        results: dict[tuple[int, ...], dict[int, Element]] = {}
        for element in self.problem.index.rows_of(Element):
            tail, shift = self.shifted.get(element.index, (0, -1))
            if 0 <= shift <= len(element.variables) - self.size:
                variables = tuple(element.variables[shift : shift + self.size])
                results.setdefault(variables, {})[tail] = element
        dimensions: list[Dimension] = []
        for variables, by_tail in results.items():
            if 2 * len(by_tail) > self.size:
                dimension = Dimension(list(variables))
                for tail, element in by_tail.items():
                    dimension.elements.append(element)
                    transit = self._best_transit(tail, variables[tail], element.result)
                    self._attach(dimension, tail, transit)
                for tail in range(self.size):
                    if tail not in by_tail:
                        self._attach_fixed(dimension, tail)
                dimensions.append(dimension)
        return dimensions

    def _attach_fixed(self, dimension: Dimension, tail: int) -> None:
        """A fixed successor leaves no element, but a row on the two nodes' own variables."""
        problem = self.problem
        successor, own = self.successors[tail], dimension.variables[tail]
        head = problem.lower[successor]
        if problem.is_fixed(successor) and 0 <= head < self.size and not problem.is_fixed(own):
            transit = self._best_transit(tail, own, dimension.variables[head])
            if transit.source == own:
                self._attach(dimension, tail, transit)

    def _best_transit(self, tail: int, own: int, result: int) -> Transit:
        best = Transit(result, filled(self.size, 0), True)
        for row in self.problem.index.linears_with(result) if result != own else []:
            transit = self._transit_of(row, tail, result) if result in row.variables else None
            if transit is not None and (best.row is None or transit.source == own != best.source):
                best = transit
        return best

    def _transit_of(self, row: Linear, tail: int, result: int) -> Transit | None:
        sign = -row.coefficient_of(result)
        if row.relation == NOT_EQUAL or not (sign == 1 or (sign == -1 and row.relation == EQUAL)):
            return None
        source = NOTHING
        terms: dict[int, int] = {}
        largest = abs(row.bound)
        for variable, coefficient in row.terms():
            if variable == result:
                continue
            if variable in self.legs and self.legs[variable].city == tail:
                terms[variable] = sign * coefficient
                largest += abs(coefficient) * self.legs[variable].largest
            elif source == NOTHING and sign * coefficient == 1:
                source = variable
            else:
                return None
        if largest > MAX_VALUE:
            return None
        transit = Transit(source, filled(self.size, -sign * row.bound), row.relation == EQUAL)
        transit.row = row
        for variable, weight in terms.items():
            self.legs[variable].add_to(transit.weights, 0, self.size, weight)
        if row.guard == UNGUARDED:
            return transit
        for condition in self.conditions.get(row.guard, []):
            if condition.tail == tail and not condition.is_among:
                transit.condition = condition
                for head in condition.heads:
                    transit.weights[head] = UNBOUND
                return transit
        return None

    def _attach(self, dimension: Dimension, tail: int, transit: Transit) -> None:
        own = dimension.variables[tail]
        weights = transit.weights
        source = transit.source
        shift: i64 = 0
        if source != own and self._is_constant(own) and self._is_constant(source):
            # Lowering has folded the node's own value into the row, or this is a depot.
            shift = self._constant(source) - self._constant(own)
            least: i64 = min([weight for weight in weights if weight != UNBOUND] or [0]) + shift
            if least == 0 or (least > 0 and transit.row is not None):
                source = own
            else:
                shift = 0
        dimension.sources[tail] = source
        dimension.is_exact &= transit.is_exact or source != own
        start: i64 = tail * self.size
        for head in range(dimension.size):
            if weights[head] != UNBOUND:
                dimension.weights[start + head] = weights[head] + shift
        if transit.row is not None:
            dimension.take(transit.row, transit.condition)

    def _is_constant(self, variable: int) -> bool:
        problem = self.problem
        return variable == NOTHING or (
            problem.lower[variable] == problem.upper[variable]
            and problem.magnitude(variable) <= MAX_VALUE
        )

    def _constant(self, variable: int) -> int:
        return 0 if variable == NOTHING else self.problem.lower[variable]

    def _through_arcs(self) -> list[Dimension]:
        arcs: list[ArcRow] = []
        for row in self.problem.linears:
            is_difference = row.coefficients in ([1], [-1], [1, -1], [-1, 1])
            if not is_difference or row.relation == NOT_EQUAL or abs(row.bound) > MAX_VALUE:
                continue
            for condition in self.conditions.get(row.guard, []):
                if condition.is_among and not any(item in self.legs for item in row.variables):
                    arcs.append(ArcRow(row, condition))
        linked = UnionFind(len(self.problem.lower) if arcs else 0)
        for arc in arcs:
            linked.join(integers(arc.row.variables))
        groups = [set(group) for group in linked.sets() if len(group) > max(self.size // 3, 1)]
        return [_dimension_of(arcs, group, self.size) for group in groups]


@final
class ArcRow:
    """A row that holds if one arc is chosen."""

    def __init__(self, row: Linear, condition: Condition) -> None:
        self.row = row
        self.condition = condition
        self.tail = condition.tail
        self.head = condition.heads[0]

    def term(self, coefficient: int) -> int:
        """The variable that has this coefficient."""
        return (
            self.row.variable_with(coefficient) if coefficient in self.row.coefficients else NOTHING
        )


def _dimension_of(arcs: list[ArcRow], group: set[int], size: int) -> Dimension:
    arcs = [arc for arc in arcs if arc.row.variables[0] in group]
    # An equation does not say which variable is the head's, but that one recurs with the head.
    entering: list[list[int]] = [[] for _node in range(size)]
    leaving: list[list[int]] = [[] for _node in range(size)]
    for arc in arcs:
        if len(arc.row.variables) == 2:
            is_equation = arc.row.relation == EQUAL
            entering[arc.head] += arc.row.variables if is_equation else [arc.term(-1)]
            leaving[arc.tail] += arc.row.variables if is_equation else [arc.term(1)]
    dimension = Dimension([_commonest(variables) for variables in entering])
    dimension.sources = [_commonest(variables) for variables in leaving]
    dimension.is_exact = False
    _fill_in_own_variables(dimension, arcs)
    for arc in arcs:
        for sign in (1, -1) if arc.row.relation == EQUAL else (1,):
            ends = (dimension.sources[arc.tail], dimension.variables[arc.head])
            if (arc.term(sign), arc.term(-sign)) == ends:
                place = arc.tail * size + arc.head
                dimension.weights[place] = max(dimension.weights[place], -sign * arc.row.bound)
                if arc.row.relation != EQUAL:
                    dimension.take(arc.row, arc.condition)
    return dimension


def _fill_in_own_variables(dimension: Dimension, arcs: list[ArcRow]) -> None:
    """A node has no row on one side if bounds decide them all, as with the first or last window."""
    variables = dimension.variables
    sources = dimension.sources
    nodes = range(len(variables))
    has_bare_nodes = any(variables[node] == sources[node] == NOTHING for node in nodes)
    dimension.has_bare_nodes = has_bare_nodes
    for node in nodes:
        if has_bare_nodes and NOTHING in (variables[node], sources[node]):
            variables[node] = sources[node] = max(variables[node], sources[node])
        elif variables[node] == NOTHING and sources[node] != NOTHING:
            own = sources[node]
            if any(arc.head == node and arc.row.variables == [own] for arc in arcs):
                variables[node] = own
        elif sources[node] == NOTHING and variables[node] != NOTHING:
            own = variables[node]
            if any(arc.tail == node and arc.row.variables == [own] for arc in arcs):
                sources[node] = own


def _commonest(variables: list[int]) -> int:
    counts: dict[int, int] = {NOTHING: 0}
    for variable in variables:
        counts[variable] = counts.get(variable, 0) + 1
    return max(counts, key=counts.__getitem__)
