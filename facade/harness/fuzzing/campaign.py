"""Checks solvers on many random cases, all in one worker for as long as it lives."""

import math
import time
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from unanim.harness.fuzzing.checking import Checked, Checks, Suspicion
from unanim.harness.shrinking.reproducer import Finding, investigate
from unanim.harness.shrinking.trials import Trials, examine
from unanim.harness.verdict import Dispute, Fault
from unanim.model import Model
from unanim.parallel.isolation.process import Lost
from unanim.parallel.isolation.worker import START_SECONDS, Worker

BATCH = 2000
"""Cases for each worker, which bounds what a solver's leaks can add up to."""


@dataclass
class Campaign:
    checks: Checks
    reproducers: Path | None
    cases: int = 0
    tally: dict[str, Counter[str]] = field(default_factory=dict)

    def run(
        self, numbers: range, seconds: float = math.inf
    ) -> Generator[tuple[int, list[Finding]], None, None]:
        """Yield each case's number and findings, until the cases or the time run out."""
        deadline = time.monotonic() + seconds
        self.tally = {solver.name: Counter() for solver in self.checks.solvers}
        for start in range(0, len(numbers), BATCH):
            with closing(self._checked(numbers[start : start + BATCH])) as outcomes:
                for number, checked in outcomes:
                    yield number, self._record(checked)
                    if time.monotonic() > deadline:
                        return

    def _checked(self, numbers: range) -> Generator[tuple[int, Checked], None, None]:
        """Each case's outcome, from a new worker whenever one is lost."""
        limits = self.checks.limits
        patience = 2 * limits.patience * len(self.checks.solvers)
        while numbers:
            try:
                with Worker[Any](limits.memory_limit_mb) as worker:
                    worker.submit(partial(_check_all, self.checks, numbers))
                    worker.receive(START_SECONDS)
                    while numbers:
                        yield numbers[0], worker.receive(patience)
                        numbers = numbers[1:]
            except Lost as loss:
                yield numbers[0], self._check_apart(numbers[0], loss)
                numbers = numbers[1:]

    def _check_apart(self, number: int, loss: Lost) -> Checked:
        """Find out whose fault it was that a worker was lost."""
        with Trials() as trials:
            checked = self.checks.run(number, trials.answer)
        if checked.suspicions:
            return checked
        message = f"the worker {loss}, though no back end does so on this case alone"
        fault = Fault(Dispute.ERROR, "", message)
        return replace(checked, suspicions=[Suspicion(fault, Model(), [], self.checks.limits)])

    def _record(self, checked: Checked) -> list[Finding]:
        self.cases += 1
        for name, outcome in checked.outcomes.items():
            self.tally[name][outcome] += 1
        return [
            investigate(fault, model, solvers, asked, self.reproducers if solvers else None, known)
            for fault, model, solvers, asked, known in checked.suspicions
        ]


def _check_all(checks: Checks, numbers: range) -> Iterator[object]:
    yield [solver.load() for solver in checks.solvers]
    for number in numbers:
        yield checks.run(number, examine)
