"""Search annotations: hints, then the user's advice, then a default read off the model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from unanim.flat import AT_MOST, UNGUARDED, Objective
from unanim.minizinc.writing.writer import Writer, array, is_narrow
from unanim.support.tables import is_fixed, linear_rows, order_literals, variable_of

LARGEST_TO_HALVE = 2**30 - 1
"""Gecode adds the two bounds in 32 bits to find the middle, and loops for ever if they overflow."""
MISSING_VALUE_ORDERS = {"Chuffed": {"random", "median"}}
"""Choices at which a solver stops with an error; it takes the smallest value instead."""


class Strategy:
    """Each public method that returns text gives one whole annotation."""

    def __init__(
        self,
        writer: Writer,
        objective: Objective | None,
        hint: Mapping[int, int],
        has_free_search: bool,
    ) -> None:
        self.writer = writer
        self.flat = flat = writer.flat
        self._paced = writer.clock.paced
        self.objective = objective
        self.hint = hint
        self.has_free_search = has_free_search
        self.adaptive = "first_fail" if has_free_search else "dom_w_deg"
        self.starts = [start for row in flat.rows for start in row.arguments.get("starts", ())]
        present = (literal for row in flat.rows for literal in row.arguments.get("present", ()))
        self.modes = list(map(variable_of, present))
        self._pending: set[int] = set()
        self._searches: list[str] = []

    @cached_property
    def orders(self) -> list[str]:
        """The Booleans that decide which of two tasks runs first."""
        return [*self.writer.order_literals, *map(self.writer.boolean, order_literals(self.flat))]

    def suits_restarts(self) -> bool:
        return self.objective is None or bool(self.starts)

    def over(self, variables: Sequence[int]) -> str:
        """Branches on all of these variables and on no others, as enumeration needs."""
        self._begin(variables)
        self._branch(variables, self.adaptive, "min")
        return self._end()

    def earliest_first(self) -> str:
        self._begin(range(len(self.flat.lower)))
        self._branch(self.modes, "input_order", "max")
        self._branch(self.starts, "smallest", "min", may_split=False)
        return self._end()

    def thorough(self) -> str:
        flat = self.flat
        self._begin(range(len(flat.lower)))
        if self.has_free_search:
            self._branch(self.starts, "smallest", "min", may_split=False)
        else:
            # The start of a task that may be absent hardly constrains anything.
            self._branch(self.modes, "dom_w_deg", "random")
            self._branch_booleans(self.orders, "dom_w_deg")
            self._branch(self.starts, "dom_w_deg", "min", may_split=not self.orders)
        if self.objective is not None:
            self._branch_for(self.objective)
        # Taking the smallest of different values each time leads into the same dead ends.
        scatter = self.objective is None and any(row.kind == "all_different" for row in flat.rows)
        self._branch(range(flat.declared), self.adaptive, "random" if scatter else "min")
        return self._end()

    def _branch_for(self, objective: Objective) -> None:
        flat = self.flat
        terms = dict(zip(objective.variables, objective.coefficients, strict=True))
        costs = [row.arguments["result"] for row in flat.rows if row.kind == "lookup"]
        self._branch((cost for cost in costs if terms.get(cost, 0) > 0), "max_regret", "min")
        gains = [v for v, coefficient in terms.items() if coefficient < 0 and v < flat.declared]
        if gains:
            loads = self._loads()
            self._branch(sorted(gains, key=lambda v: loads[v] / -terms[v]), "input_order", "max")
        elif len(terms) == 1 and objective.variables[0] < flat.declared and self._is_chain_end():
            self._branch(range(flat.declared), "smallest", "min")

    def _loads(self) -> Mapping[int, float]:
        """The share of all capacities that a unit of each variable uses."""
        loads: defaultdict[int, float] = defaultdict(float)
        for variables, coefficients, relation, bound, guard in self._paced(linear_rows(self.flat)):
            if relation == AT_MOST and guard == UNGUARDED and bound > 0:
                for variable, coefficient in zip(variables, coefficients, strict=True):
                    loads[variable] += max(coefficient, 0) / bound
        return loads

    def _is_chain_end(self) -> bool:
        """Whether something has to come before the objective, which is then built left to right."""
        assert self.objective is not None
        [last] = self.objective.variables
        return any(
            relation == AT_MOST
            and sorted(coefficients) == [-1, 1]
            and variables[coefficients.index(-1)] == last
            for variables, coefficients, relation, _, _ in self._paced(linear_rows(self.flat))
        )

    def _begin(self, variables: Iterable[int]) -> None:
        flat = self.flat
        self._pending = {v for v in self._paced(variables) if not is_fixed(flat, v)}
        self._searches = []
        # Solvers ignore `warm_start`, so the first branches try the hinted values.
        hinted = [
            self.writer.has_value(variable, value)
            for variable, value in self.hint.items()
            if variable in self._pending and flat.lower[variable] <= value <= flat.upper[variable]
        ]
        self._branch_booleans(hinted, "input_order")
        for advice in flat.advice:
            self._branch(
                advice.variables, advice.variable_order, advice.value_order, may_split=False
            )

    def _branch_booleans(self, names: list[str], order: str) -> None:
        if names:
            self._searches.append(f"bool_search({array(names)},{order},indomain_max,complete)")

    def _branch(
        self, among: Iterable[int], order: str, choice: str, may_split: bool = True
    ) -> None:
        variables = [v for v in self._paced(dict.fromkeys(among)) if v in self._pending]
        if not variables:
            return
        self._pending.difference_update(variables)
        flat = self.flat
        if any(max(-flat.lower[v], flat.upper[v]) > LARGEST_TO_HALVE for v in variables):
            choice = "min" if choice in ("split", "median") else choice
        elif may_split and not all(is_narrow(flat, [v]) for v in self._paced(variables)):
            choice = "reverse_split" if choice == "max" else "split"
        if choice in MISSING_VALUE_ORDERS.get(self.writer.solver, ()):
            choice = "min"
        self.writer.clock.check()
        names = self.writer.integers(variables)
        self._searches.append(f"int_search({names},{order},indomain_{choice},complete)")

    def _end(self) -> str:
        return f":: seq_search({array(self._searches)})" if self._searches else ""
