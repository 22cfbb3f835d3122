"""Workers take turns at improving the incumbent or its bound."""

from mypy_extensions import i64, mypyc_attr

from unanim.native.loading.builder import Builder
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import Role


@mypyc_attr(allow_interpreted_subclasses=True)
class Worker:
    """A resumable search. It reports its work and progress, and the effort policy gives turns."""

    def __init__(self, name: str, role: Role, patience: i64) -> None:
        self.name = name
        self.role = role
        self.patience = patience
        """The work that the method needs on this model before a lack of progress says much."""
        self.spent: i64 = 0
        self.progress_at: i64 = 0
        self.is_opening = False
        """Whether it is making a start that the others should wait for, such as a first tour."""
        self.is_retired = False
        """Set once it has nothing more to give."""

    def is_ready(self, incumbent: Incumbent) -> bool:
        """Whether it has what it needs for a turn, such as a solution to start from."""
        return True

    def step(self, incumbent: Incumbent, work: i64) -> None:
        """Do about `work` units of work, and add what was really done to `spent`."""
        raise NotImplementedError

    def note_progress(self) -> None:
        """The policy sees better solutions and bounds by itself; this is for lesser signs."""
        self.progress_at = self.spent

    def idle(self) -> i64:
        """The work since its last progress."""
        return self.spent - self.progress_at

    def pace(self) -> float:
        """The estimated part of its open tree that it explored as its work last doubled."""
        return 0.0


@mypyc_attr(allow_interpreted_subclasses=True)
class Specialist(Worker):
    """Knows one structure of the problem, and may ignore its other constraints.

    It can do so safely because its bounds come from a relaxation, and its solutions go through
    `Incumbent.offer`. It serves only the search for one solution or the best, never enumeration.
    """

    def __init__(self, name: str, role: Role, patience: i64) -> None:
        super().__init__(name, role, patience)
        self.learning: bool | None = None
        """Which search loop suits the structure, if it is known."""
        self.reloads = False
        """Whether the searches should start afresh whenever the incumbent improves."""
        self.is_general = False
        """Whether it is an exact search of any rows, which gains from presolve as the trees do."""
        self.wants_neighbourhoods = False
        """Whether neighbourhood search gains where it stalls, and so should have a like share."""
        self.delays_neighbourhoods = False
        """Whether it often leads to a short proof, which neighbourhood search would hold up."""

    def covered_rows(self) -> list[object]:
        """The linear rows, clauses and other rows of the problem that it takes into account."""
        return []

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        """Add constraints that keep some best solution, or branchers, to a search's engine."""

    def strengthens(self) -> bool:
        return type(self).strengthen is not Specialist.strengthen

    def needs_all_solutions(self) -> bool:
        """Whether what it adds to a search could clash with the solutions that presolve keeps."""
        return self.strengthens() and not self.is_general
