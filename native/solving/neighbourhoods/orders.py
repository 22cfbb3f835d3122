"""Orders of the decision variables, from those to free first to those to keep."""

from typing import Final, final

from unanim.native.kernel.randomness import Random
from unanim.native.problem import Problem

AT_RANDOM: Final = 0
BY_CONSTRAINT: Final = 1
BY_POSITION: Final = 2
BY_VALUE: Final = 3
BY_VALUE_CLASS: Final = 4
KINDS: Final = 5


@final
class Orders:
    def __init__(self, problem: Problem, variables: list[int], random: Random) -> None:
        self.variables = variables
        self.random = random
        self.scopes = problem.scopes()
        self.scopes_of: list[list[int]] = [[] for _variable in problem.lower]
        for number, scope in enumerate(self.scopes):
            for variable in scope:
                if problem.lower[variable] < problem.upper[variable]:
                    self.scopes_of[variable].append(number)

    def draw(self, kind: int, solution: list[int]) -> list[int]:
        order = self._shuffled(self.variables)
        centre = order[0]
        if kind == BY_CONSTRAINT:
            nearby = self._walk_from(centre)
            order.sort(key=lambda variable: nearby.get(variable, len(nearby)))
        elif kind == BY_POSITION:
            order.sort(key=lambda variable: abs(variable - centre))
        elif kind == BY_VALUE:
            order.sort(key=lambda variable: abs(solution[variable] - solution[centre]))
        elif kind == BY_VALUE_CLASS:
            ranks: dict[int, int] = {}
            order.sort(key=lambda variable: ranks.setdefault(solution[variable], len(ranks)))
        return order

    def _shuffled(self, items: list[int]) -> list[int]:
        shuffled = list(items)
        for place in range(1, len(shuffled)):
            other = int(self.random.below(place + 1))
            shuffled[place], shuffled[other] = shuffled[other], shuffled[place]
        return shuffled

    def _walk_from(self, centre: int) -> dict[int, int]:
        """Ranks variables as a random walk through whole constraints reaches them."""
        ranks = {centre: 0}
        frontier = list(self.scopes_of[centre])
        visited = set(frontier)
        while frontier:
            first = int(self.random.below(len(frontier)))
            second = int(self.random.below(len(frontier)))
            # A small constraint binds its variables more closely than a large one.
            is_smaller = len(self.scopes[frontier[first]]) <= len(self.scopes[frontier[second]])
            place = first if is_smaller else second
            frontier[place], frontier[-1] = frontier[-1], frontier[place]
            for variable in self._shuffled(self.scopes[frontier.pop()]):
                if variable not in ranks:
                    ranks[variable] = len(ranks)
                    fresh = [item for item in self.scopes_of[variable] if item not in visited]
                    visited.update(fresh)
                    frontier += fresh
        return ranks
