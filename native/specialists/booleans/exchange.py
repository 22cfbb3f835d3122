"""What the Boolean searches share: the program, and the passing of solutions in and out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.loading.load import loading_work
from unanim.native.problem import Problem
from unanim.native.settings import ITEMS_PER_CHECKPOINT, Settings
from unanim.native.specialists.booleans.program import UNLIMITED, BooleanProgram
from unanim.native.workers.incumbent import Incumbent

if TYPE_CHECKING:
    from unanim.native.specialists.booleans.reading.translation import Translation

LEAST_ITEMS: Final = 1 << 21
ITEMS_PER_TERM: Final = 28
"""Rosters take 14 to 19. Models of integers that are compared in many rows take 50 to hundreds."""
READING_COST: Final = 4
"""In loads of the problem."""


class _TooLargeError(Exception):
    pass


@final
class _Allowance:
    """A checkpoint that ends a translation which has read too many items."""

    def __init__(self, settings: Settings, items: int) -> None:
        self.settings = settings
        self.checkpoints = items // ITEMS_PER_CHECKPOINT

    def check(self) -> None:
        self.settings.checkpoint()
        self.checkpoints -= 1
        if self.checkpoints < 0:
            raise _TooLargeError


def _translate_unless_it_grows(problem: Problem, settings: Settings) -> Translation | None:
    # Most models end before this, and are spared the imports.
    from unanim.native.specialists.booleans.reading.translation import translate

    limited = settings.with_hint(settings.hint)
    limited.checkpoint = _Allowance(
        settings, LEAST_ITEMS + ITEMS_PER_TERM * problem.index.terms()
    ).check
    try:
        return translate(problem, limited)
    except _TooLargeError:
        settings.log("block search does not run: as Booleans, the model grows too much")
        return None
    finally:
        limited.checkpoint = settings.checkpoint


@final
class Exchange:
    """Holds the best solution of the program, which may be ahead of the incumbent."""

    def __init__(self) -> None:
        self.translation: Translation | None = None
        self.values = vec[i64]()
        self.objective: i64 = UNLIMITED
        self.improvements = 0
        self.exposed_columns: set[int] = set()
        self.known_objective: i64 = UNLIMITED
        """What the incumbent costs in the program, which may know only some of its costs."""
        self.refusals = 0
        self.offer_delay: i64 = 0
        """The work until a solution is worth handing in, which costs a load of the problem."""

    def program(self, incumbent: Incumbent) -> BooleanProgram | None:
        """None if the problem is no such program."""
        if self.translation is None:
            self.translation = _translate_unless_it_grows(incumbent.problem, incumbent.settings)
            if self.translation is None:
                return None
            self.exposed_columns = self.translation.exposed_columns()
            incumbent.offer_work += READING_COST * loading_work(incumbent.problem)
        program = self.translation.program
        if program is None:
            return None
        solution = incumbent.solution
        if solution is not None and self.improvements < incumbent.improvements:
            self.improvements = incumbent.improvements
            if incumbent.objective < self.objective:
                values = self.translation.columns_of(solution)
                self.known_objective = program.objective(values)
                self.propose(values, self.known_objective)
        return program

    def propose(self, values: vec[i64], objective: i64) -> None:
        if objective < self.objective:
            self.values = values[:]
            self.objective = objective

    def offer_best(self, incumbent: Incumbent, work: i64) -> None:
        """Offer the best solution, once enough work has been done since the last offer."""
        self.offer_delay -= work
        translation = self.translation
        if translation is None or self.offer_delay > 0:
            return
        if self.objective < min(incumbent.objective, int(self.known_objective)):
            incumbent.offer(translation.values_of(self.values))
            self.offer_delay = 2 * READING_COST * loading_work(incumbent.problem)
            if incumbent.objective > self.objective:
                self.refusals += 1
                self.objective = UNLIMITED
                self.improvements = 0
