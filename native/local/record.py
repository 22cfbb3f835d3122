"""The best assignment that a local search has seen."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.evaluation.graph import FREE


@final
class Record:
    """That with the fewest broken rows, and then the cheapest."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.saved = evaluator.values[:]
        self.broken: i64 = FREE
        self.objective: i64 = FREE
        """FREE until no row is broken."""

    def note(self) -> None:
        """Call it after each move that is kept."""
        evaluator = self.evaluator
        broken = evaluator.broken.size
        if broken < self.broken or (broken == 0 and evaluator.objective < self.objective):
            self.broken = broken
            self.objective = evaluator.objective if broken == 0 else i64(FREE)
            self._save()

    def _save(self) -> None:
        """It costs only what has changed since the last time."""
        evaluator = self.evaluator
        unsaved = evaluator.unsaved
        evaluator.work += 2 * unsaved.size
        while unsaved.size > 0:
            variable = unsaved.items[unsaved.size - 1]
            self.saved[variable] = evaluator.values[variable]
            unsaved.set(variable, False)

    def restore(self) -> None:
        """Take the evaluator back to it."""
        evaluator = self.evaluator
        for place in range(evaluator.unsaved.size):
            variable = evaluator.unsaved.items[place]
            if evaluator.graph.definitions[variable] == NONE:
                evaluator.assign(variable, self.saved[variable])
        evaluator.settle()
        evaluator.keep()
        self._save()

    def forget(self) -> None:
        self.broken = FREE
        self.objective = FREE

    def values(self) -> list[int]:
        """Those of the problem's own variables."""
        evaluator = self.evaluator
        evaluator.work += 4 * evaluator.graph.size
        return list(self.saved[: evaluator.graph.size])
