"""Workers take turns at improving the incumbent or its bound."""

from mypy_extensions import i64, mypyc_attr

from unanim.native.loading.builder import Builder
from unanim.native.workers.incumbent import Incumbent


@mypyc_attr(allow_interpreted_subclasses=True)
class Worker:
    """The worker with the least `spent / share` goes next, so runs are reproducible."""

    def __init__(self, share: float) -> None:
        self.share = share
        """Its claim on the work, which it may change; learning search has 1, and 0 retires it."""
        self.spent: i64 = 0

    def step(self, incumbent: Incumbent, work: i64) -> None:
        """Do about `work` units of work, and add what was really done to `spent`."""
        raise NotImplementedError


@mypyc_attr(allow_interpreted_subclasses=True)
class Specialist(Worker):
    """Knows one structure of the problem, and may ignore its other constraints.

    It can do so safely because its bounds come from a relaxation, and its solutions go through
    `Incumbent.offer`. It serves only the search for one solution or the best, never enumeration.
    """

    def __init__(self, share: float, learning: bool | None = None) -> None:
        super().__init__(share)
        self.learning = learning
        """Which search loop suits the structure, if it is known."""
        self.is_general = False
        """Whether it takes on any model of sums or clauses, rather than knowing this one's kind."""
        self.reloads = False
        """Whether the searches should start afresh whenever the incumbent improves."""

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        """Add constraints that keep some best solution, or branchers, to a search's engine."""

    def strengthens(self) -> bool:
        return type(self).strengthen is not Specialist.strengthen


def fading_share(most: float, least: float, idle: i64, patience: i64) -> float:
    """A share that falls with the work done since the last success."""
    waited = 1.0 + float(idle) / float(patience)
    return max(most / (waited * waited), least)
