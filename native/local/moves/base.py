"""What all moves share."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.moves.blame import Blame
from unanim.native.local.moves.families import Families, Family
from unanim.native.support.randomness import Random


@final
class Context:
    """The state that moves change, and the measure by which a search will judge them."""

    def __init__(self, evaluator: Evaluator, random: Random) -> None:
        self.evaluator = evaluator
        self.graph = evaluator.graph
        self.random = random
        self.blame = Blame(evaluator, random)
        self.families = Families(evaluator)
        self.objective_weight = 0.0
        """What a unit of the objective counts, beside a row of weight 1 that misses by a step."""
        self.tolerance = 0.0
        """The greatest loss at which the move under way will be kept."""
        self.is_aimed = False
        """Whether the value that the move is given would mend a row or lower a cost."""

    def loss(self) -> float:
        """That of the move so far."""
        evaluator = self.evaluator
        evaluator.settle()
        change = evaluator.objective - evaluator.kept_objective
        return evaluator.rise + self.objective_weight * float(change)

    def reset_weights(self) -> None:
        self.evaluator.work += self.evaluator.weights.fade(0.0)

    def exchange(self, first: i64, second: i64) -> bool:
        """Swap the values of two decisions, if they differ and their domains allow it."""
        if first == NONE or second == NONE:
            return False
        evaluator = self.evaluator
        own = evaluator.values[first]
        other = evaluator.values[second]
        evaluator.work += 2
        if own == other or not (self.graph.allows(first, other) and self.graph.allows(second, own)):
            return False
        evaluator.assign(first, other)
        evaluator.assign(second, own)
        return True

    def take(self, variable: i64, value: i64) -> None:
        """Assign a value; in a permutation, the decision that had it gets the old one."""
        holder = self.holder(variable, value) if self.families.is_permuted[variable] else i64(NONE)
        if holder != NONE:
            if self.evaluator.values[holder] != value:
                # It has moved already, and the new holder is not known.
                return
            self.offer(holder, self.evaluator.values[variable])
        self.evaluator.assign(variable, value)

    def offer(self, variable: i64, value: i64) -> None:
        """Assign a value if the cell has a decision, and its domain has the value."""
        if variable != NONE and self.graph.allows(variable, value):
            self.evaluator.assign(variable, value)

    def holder(self, variable: i64, value: i64) -> i64:
        """A decision that had this value before the move, in a tally with the variable; or NONE."""
        base = self.families.holder_bases[variable]
        found = i64(NONE) if base == NONE else self.blame.holder_of(base + value)
        if base == NONE and self.families.is_permuted[variable]:
            # Pairwise disequalities have no tally, and a move reads as many of them anyway.
            members = self.families.families[self.families.family_of[variable]].members
            self.evaluator.work += len(members) >> 2
            for member in members:
                if self.evaluator.values[member] == value:
                    found = member
        return found if found != NONE and self.graph.is_decision(found) else i64(NONE)


class Move:
    def __init__(self, context: Context, family: Family) -> None:
        self.context = context
        self.evaluator = context.evaluator
        self.random = context.random
        self.family = family

    def make(self, variable: i64, value: i64) -> None:
        """Change some decisions, this one mostly among them and, if that suits, to this value."""
        raise NotImplementedError
