"""The best assignment that a local search has seen."""

from typing import final

from mypy_extensions import i64

from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.evaluation.graph import FREE


@final
class Record:
    """It is the evaluator's saved one: that with the fewest broken rows, and then the cheapest."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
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
            evaluator.save()

    def forget(self) -> None:
        self.broken = FREE
        self.objective = FREE

    def values(self) -> list[int]:
        """Those of the problem's own variables."""
        evaluator = self.evaluator
        evaluator.work += 4 * evaluator.graph.size
        return list(evaluator.saved[: evaluator.graph.size])
