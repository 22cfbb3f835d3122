"""The side constraints of a method: those of a problem that it does not cover."""

from typing import Final, final

from unanim.native.problem import Problem

FEW: Final = 8
"""Side constraints are few if they have one in so many of all terms, at most."""


@final
class SideConstraints:
    def __init__(self, problem: Problem, covered: list[object]) -> None:
        """No constraint may stand in `covered` twice."""
        self.problem = side = problem.with_bounds(problem.lower, problem.upper)
        """They alone, with no objective."""
        side.linears, side.clauses, side.rows = [], [], []
        if len(covered) < problem.index.constraint_count:
            known = {id(constraint) for constraint in covered}
            side.linears = [row for row in problem.linears if id(row) not in known]
            side.clauses = [clause for clause in problem.clauses if id(clause) not in known]
            side.rows = [row for row in problem.rows if id(row) not in known]
        side.objective = {}
        side.advice = []
        self.count = side.index.constraint_count
        self.terms = side.index.terms()
        self.are_few = self.count == 0 or FEW * self.terms <= problem.index.terms()

    def variables(self) -> set[int]:
        return {each for scope in self.problem.index.occurrences().scopes for each in scope}
