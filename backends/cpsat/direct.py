"""One Boolean per value and no integers, for permutations and tours.

CP-SAT's presolve arrives at much the same model, but often takes longer than the search.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

from unanim.backend import Goal, Request
from unanim.backends.cpsat.proto import Proto
from unanim.flat import FlatModel
from unanim.support.clock import Clock
from unanim.support.tables import domain, is_fixed, repeats_variable

WIDEST_DOMAIN = 512
LARGEST_COST = 2**40


def suits(flat: FlatModel, request: Request) -> bool:
    """Whether every row is over values alone, and each lookup merely names a cost."""
    if request.goal is not Goal.SOLVE or flat.advice or flat.linears.bounds or flat.clauses.sources:
        return False
    chosen: set[int] = set()
    results: list[int] = []
    for row in flat.rows:
        if row.kind == "lookup":
            chosen.add(row.arguments["index"])
            results.append(row.arguments["result"])
        elif row.kind in ("all_different", "circuit"):
            scope = row.arguments.get("variables") or row.arguments["successors"]
            if repeats_variable(flat, scope):
                return False
            chosen.update(scope)
        elif row.kind == "inverse":
            chosen.update(row.arguments["forward"], row.arguments["backward"])
        else:
            return False
    looked_up = set(results)
    others = (variable for variable in range(len(flat.lower)) if variable not in looked_up)
    weights = flat.objective.coefficients if flat.objective else []
    largest = max(map(abs, flat.lower + flat.upper), default=0) * sum(map(abs, weights))
    return (
        bool(chosen)
        and len(looked_up) == len(results)
        and looked_up.isdisjoint(chosen)
        and all(flat.upper[variable] - flat.lower[variable] < WIDEST_DOMAIN for variable in others)
        and largest <= LARGEST_COST
    )


class DirectEncoding:
    def __init__(self, flat: FlatModel, request: Request, clock: Clock) -> None:
        self.flat = flat
        self.proto = Proto(flat, clock)
        self.lookups: dict[int, tuple[int, list[int]]] = {
            row.arguments["result"]: (row.arguments["index"], row.arguments["values"])
            for row in flat.rows
            if row.kind == "lookup"
        }
        self.literals: dict[int, dict[int, int]] = {}
        """For each variable that is not looked up, the literal of each value."""
        self.meanings: list[tuple[int, int]] = []
        """The variable and value of each literal."""
        excluded = self._excluded_values()
        for variable in clock.paced(range(len(flat.lower))):
            if variable not in self.lookups:
                self._encode(variable, excluded[variable])
        self.proto.new_literals(len(self.meanings))
        self.proto.add_lists("exactly_one", ([*of.values()] for of in self.literals.values()))
        for row in clock.paced(flat.rows, stride=1):
            if row.kind == "all_different":
                self._all_different(row.arguments["variables"], row.arguments["offsets"])
            elif row.kind == "circuit":
                self.proto.add_circuit([self.literals[v] for v in row.arguments["successors"]])
            elif row.kind == "inverse":
                self._inverse(row.arguments["forward"], row.arguments["backward"])
                self._inverse(row.arguments["backward"], row.arguments["forward"])
        if flat.objective is not None:
            self._minimise(zip(flat.objective.variables, flat.objective.coefficients, strict=True))
        self.proto.add_hint(
            {
                literal: int(value == hinted)
                for variable, hinted in request.hint.items()
                for value, literal in self.literals.get(variable, {}).items()
            }
        )

    def _excluded_values(self) -> defaultdict[int, set[int]]:
        flat = self.flat
        excluded: defaultdict[int, set[int]] = defaultdict(set)
        for result, (index, values) in self.lookups.items():
            allowed = set(flat.values.get(result, ())) or domain(flat, result)
            excluded[index].update(i for i, value in enumerate(values) if value not in allowed)
        for row in flat.rows:
            for node, successor in enumerate(row.arguments.get("successors", ())):
                excluded[successor].add(node)
            if row.kind == "all_different":
                terms = list(zip(row.arguments["variables"], row.arguments["offsets"], strict=True))
                taken = [flat.lower[v] + offset for v, offset in terms if is_fixed(flat, v)]
                for variable, offset in terms:
                    if not is_fixed(flat, variable):
                        excluded[variable].update([t - offset for t in taken] if offset else taken)
        return excluded

    def _encode(self, variable: int, excluded: set[int]) -> None:
        values = [value for value in domain(self.flat, variable) if value not in excluded]
        first = len(self.meanings)
        self.literals[variable] = dict(zip(values, range(first, first + len(values)), strict=True))
        self.meanings += [(variable, value) for value in values]

    def _all_different(self, variables: list[int], offsets: list[int]) -> None:
        takers: defaultdict[int, list[int]] = defaultdict(list)
        for variable, offset in zip(variables, offsets, strict=True):
            for value, literal in self.literals[variable].items():
                takers[value + offset].append(literal)
        if len(takers) < len(variables):
            # Search alone would need exponential time to see it.
            self.proto.add_lists("bool_or", [[]])
        else:
            kind = "exactly_one" if len(takers) == len(variables) else "at_most_one"
            self.proto.add_lists(kind, takers.values())

    def _inverse(self, forward: list[int], backward: list[int]) -> None:
        """One direction: `forward[i] = j` implies `backward[j] = i`."""
        returns = [self.literals[variable] for variable in backward]
        clauses = (
            [~literal, returns[j][i]] if i in returns[j] else [~literal]
            for i, variable in enumerate(forward)
            for j, literal in self.literals[variable].items()
        )
        self.proto.add_lists("bool_or", clauses)

    def _minimise(self, terms: Iterable[tuple[int, int]]) -> None:
        costs = [0] * len(self.meanings)
        for variable, coefficient in terms:
            chooser, table = self.lookups.get(variable, (variable, None))
            for value, literal in self.literals[chooser].items():
                costs[literal] += coefficient * (value if table is None else table[value])
        objective = self.proto.message.objective
        objective.vars.extend(list(compress(range(len(costs)), costs)))
        objective.coeffs.extend(list(filter(None, costs)))

    def decode(self, truths: Sequence[int]) -> list[int]:
        """The value of every flat variable, from the truth of every literal."""
        solution = [0] * len(self.flat.lower)
        for variable, value in compress(self.meanings, truths):
            solution[variable] = value
        for result, (index, values) in self.lookups.items():
            solution[result] = values[solution[index]]
        return solution
