"""Translates a flat model into CP-SAT's constraints."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ortools.sat.python import cp_model_helper as sat

from unanim.backend import Goal, Request
from unanim.backends.cpsat.options import is_stock
from unanim.backends.cpsat.proto import Proto
from unanim.backends.cpsat.ranges import LARGEST, require_held
from unanim.backends.cpsat.resources import Resources
from unanim.errors import UnsupportedError
from unanim.flat import EQUAL, UNGUARDED, FlatModel, Objective
from unanim.support.clock import Clock
from unanim.support.tables import clause_rows, domain, is_fixed, linear_rows, objective_of

WIDEST_FOR_MEDIAN = 10_000
"""To find a median, CP-SAT makes a literal for every value."""

STRATEGY: Any = sat.DecisionStrategyProto
VARIABLE_ORDERS = {
    "input_order": STRATEGY.CHOOSE_FIRST,
    "first_fail": STRATEGY.CHOOSE_MIN_DOMAIN_SIZE,
    "dom_w_deg": STRATEGY.CHOOSE_MIN_DOMAIN_SIZE,
    "smallest": STRATEGY.CHOOSE_LOWEST_MIN,
    "largest": STRATEGY.CHOOSE_HIGHEST_MAX,
    "anti_first_fail": STRATEGY.CHOOSE_MAX_DOMAIN_SIZE,
}
VALUE_ORDERS = {
    "min": STRATEGY.SELECT_MIN_VALUE,
    "max": STRATEGY.SELECT_MAX_VALUE,
    "median": STRATEGY.SELECT_MEDIAN_VALUE,
    "random": STRATEGY.SELECT_RANDOM_HALF,
    "split": STRATEGY.SELECT_LOWER_HALF,
}


def translate(flat: FlatModel, request: Request, clock: Clock) -> Proto:
    translation, objective = Translation(flat, request, clock), objective_of(flat, request)
    try:
        translation.add_model()
        if objective is not None:
            translation.add_objective(objective)
    except TypeError as error:
        # The bindings refuse integers beyond 64 bits, which saves us a pass over every number.
        require_held(flat)
        if "incompatible function arguments" not in str(error):
            raise
        raise UnsupportedError("a constant in the model is beyond CP-SAT's 64 bits") from None
    translation.add_guidance(request.hint)
    return translation.proto


class Translation:
    """Each row kind is posted by the method of its name. When enumerating, every added variable
    is a function of the flat ones, so that there are no duplicates of our making.
    """

    def __init__(self, flat: FlatModel, request: Request, clock: Clock) -> None:
        self.flat = flat
        self.clock = clock
        self.proto = Proto(flat, clock)
        self.add = self.proto.constraints.add
        self.is_stock = is_stock(request)
        self.resources = Resources(self.proto, request.goal is not Goal.SOLVE, self.is_stock)
        self.arcs: dict[int, dict[int, int]] = {}
        """For each successor in a circuit, the literal of each of its values."""
        self.choices: dict[int, dict[int, int]] = {}
        """The same for each index of an element."""
        self.arc_costs: dict[int, dict[int, int]] = {}
        """For each result of a lookup by a successor, its value under each arc's literal."""

    def add_model(self) -> None:
        self.proto.add_flat_variables()
        self.proto.add_linears(linear_rows(self.flat))
        self.proto.add_lists("bool_or", clause_rows(self.flat))
        # Lookups come last, to find the literals of circuits.
        for row in sorted(self.flat.rows, key=lambda row: row.kind == "lookup"):
            self.clock.check()
            if row.kind in ("no_overlap", "cumulative"):
                self.resources.add_resource(row)
            else:
                getattr(self, row.kind)(**row.arguments)

    def add_objective(self, objective: Objective) -> None:
        variables, coefficients = objective.variables, objective.coefficients
        if self.arc_costs:
            terms: Counter[int] = Counter()
            for variable, coefficient in zip(variables, coefficients, strict=True):
                for term, factor in self.arc_costs.get(variable, {variable: 1}).items():
                    terms[term] += coefficient * factor
            # CP-SAT's overflow check does not know that only one arc leaves each node.
            if sum(map(abs, terms.values())) <= LARGEST // 2:
                variables, coefficients = list(terms), list(terms.values())
        message = self.proto.message.objective
        message.vars.extend(variables)
        message.coeffs.extend(coefficients)

    def add_guidance(self, hint: Mapping[int, int]) -> None:
        flat, message = self.flat, self.proto.message
        for advice in flat.advice or flat.suggestions:
            strategy = message.search_strategy.add()
            self.proto.add_terms(strategy.exprs, advice.variables)
            strategy.variable_selection_strategy = VARIABLE_ORDERS[advice.variable_order]
            order = advice.value_order
            widths = (flat.upper[variable] - flat.lower[variable] for variable in advice.variables)
            if order == "median" and max(widths, default=0) > WIDEST_FOR_MEDIAN:
                order = "split"
            strategy.domain_reduction_strategy = VALUE_ORDERS[order]
        hinted = {v: value for v, value in hint.items() if flat.lower[v] <= value <= flat.upper[v]}
        for variable in hinted.keys() & self.proto.literals.keys():
            literals = self.proto.literals[variable].items()
            hinted |= {literal: int(value == hinted[variable]) for value, literal in literals}
        self.proto.add_hint(hinted)

    def _function(self, function: Any, operands: list[int], result: int) -> None:
        self.proto.add_terms(function.exprs, operands)
        self.proto.set_term(function.target, result)

    def product(self, left: int, right: int, result: int) -> None:
        self._function(self.add().int_prod, [left, right], result)

    def quotient(self, dividend: int, divisor: int, result: int) -> None:
        self._function(self.add().int_div, [dividend, divisor], result)

    def remainder(self, dividend: int, divisor: int, result: int) -> None:
        self._function(self.add().int_mod, [dividend, divisor], result)

    def absolute(self, operand: int, result: int) -> None:
        maximum = self.add().lin_max
        self._function(maximum, [operand], result)
        self.proto.set_term(maximum.exprs.add(), operand, sign=-1)

    def maximum(self, variables: list[int], offsets: list[int], result: int, sign: int = 1) -> None:
        maximum = self.add().lin_max
        self.proto.add_shifted_terms(maximum.exprs, zip(variables, offsets, strict=True), sign)
        self.proto.set_term(maximum.target, result, sign=sign)

    def minimum(self, variables: list[int], offsets: list[int], result: int) -> None:
        self.maximum(variables, offsets, result, sign=-1)

    def _element(self, index: int, result: int) -> Any:
        element = self.add().element
        self.proto.set_term(element.linear_index, index)
        self.proto.set_term(element.linear_target, result)
        return element.exprs

    def element(self, index: int, variables: list[int], result: int) -> None:
        if self.is_stock or is_fixed(self.flat, result):
            self.proto.add_terms(self._element(index, result), variables)
            return
        # Presolve drops its own element if narrowing the result also fixes an entry.
        self.proto.add_linears(
            ([result, variables[place]], [1, -1], EQUAL, 0, literal)
            for place, literal in self._choice(index).items()
        )

    def _choice(self, index: int) -> dict[int, int]:
        if index not in self.choices:
            self.choices[index] = self.proto.value_literals(index, domain(self.flat, index))
            self.proto.add_lists("exactly_one", [list(self.choices[index].values())])
        return self.choices[index]

    def lookup(self, index: int, values: list[int], result: int) -> None:
        if index in self.arcs and sum(map(abs, values)) <= LARGEST // 2:
            costs = {arc: values[head] for head, arc in self.arcs[index].items() if values[head]}
            self.arc_costs[result] = costs
            self.proto.add_linears([([*costs, result], [*costs.values(), -1], EQUAL, 0, UNGUARDED)])
        else:
            add_entry = self._element(index, result).add
            for value in self.clock.paced(values):
                add_entry().offset = value

    def all_different(self, variables: list[int], offsets: list[int], strength: str) -> None:
        terms = zip(variables, offsets, strict=True)
        self.proto.add_shifted_terms(self.add().all_diff.exprs, terms)

    def parity(self, literals: list[int]) -> None:
        self.add().bool_xor.literals.extend(literals)

    def inverse(self, forward: list[int], backward: list[int]) -> None:
        inverse = self.add().inverse
        inverse.f_direct.extend(forward)
        inverse.f_inverse.extend(backward)

    def table(self, variables: list[int], rows: list[list[int]]) -> None:
        self.proto.add_table(variables, rows)

    def forbidden_table(self, variables: list[int], rows: list[list[int]]) -> None:
        if self.is_stock:
            self.proto.add_table(variables, rows).negated = True
        else:
            self.proto.forbid(variables, rows)

    def regular(
        self,
        variables: list[int],
        transitions: list[tuple[int, int, int]],
        start: int,
        accepting: list[int],
    ) -> None:
        automaton = self.add().automaton
        self.proto.add_terms(automaton.exprs, variables)
        automaton.starting_state = start
        automaton.final_states.extend(list(accepting))
        automaton.transition_tail.extend([state for state, _, _ in transitions])
        automaton.transition_label.extend([value for _, value, _ in transitions])
        automaton.transition_head.extend([target for _, _, target in transitions])

    def _arcs(self, successor: int) -> dict[int, int]:
        if successor not in self.arcs:
            self.arcs[successor] = self.proto.value_literals(
                successor, domain(self.flat, successor)
            )
        return self.arcs[successor]

    def subcircuit(self, successors: list[int]) -> None:
        self.proto.add_circuit([self._arcs(successor) for successor in successors])

    def circuit(self, successors: list[int]) -> None:
        self.subcircuit(successors)
        loops = (self.arcs[successor].get(node) for node, successor in enumerate(successors))
        self.proto.add_lists("bool_or", ([~loop] for loop in loops if loop is not None))

    def no_overlap_2d(
        self, xs: list[int], ys: list[int], widths: list[int], heights: list[int]
    ) -> None:
        self.resources.add_boxes(xs, ys, widths, heights)
