"""Activities, their options, and the plant that they run in."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.reading.cases import Case
from unanim.native.specialists.scheduling.reading.circuits import SetupCircuit
from unanim.native.specialists.scheduling.reading.links import Link
from unanim.native.specialists.scheduling.reading.requests import Request
from unanim.native.support.buffers import filled
from unanim.native.support.changeovers import KindTable
from unanim.native.support.periods import FAR, Periods

# The points in time of an activity. Its *slot* for one is `POINTS * activity + point`.
BEGIN: Final = 0
"""The start of its set-up."""
START: Final = 1
END: Final = 2
POINTS: Final = 3

INACTIVE: Final = -(1 << 58)
"""An arc's lag under an option that lifts it."""


@final
class Use:
    """An option takes `amount` of a resource between two times, each a slot plus an offset."""

    def __init__(self, number: i64, activity: i64, resource: i64, amount: i64) -> None:
        self.number = number
        self.activity = activity
        self.resource = resource
        self.amount = amount
        self.is_machine = False
        self.first_point: i64 = START
        self.first_offset: i64 = 0
        self.last_point: i64 = START
        """`NONE` if it lasts for ever, as a change of stock does."""
        self.last_offset: i64 = 0
        self.release_slot: i64 = NONE
        """A time of another activity for which it waits on its machine, as in a blocking shop."""
        self.release_offset: i64 = 0
        self.kind: i64 = NONE


@final
class Holding:
    """What an option is sure to take of a resource, from the time of the variable `start`."""

    def __init__(self, request: Request, duration: int, demand: int) -> None:
        self.resource = request.resource
        self.start = request.start
        self.kind = request.kind
        self.duration = duration
        self.demand = demand


@final
class Option:
    """One way to do an activity."""

    def __init__(self, place: i64, case: Case) -> None:
        self.place = place
        self.case = case
        self.holdings: list[Holding] = []
        self.span = 0
        """The longest of the holdings that begin at its start."""
        self.machine: int = NONE
        """The machine among its resources whose order and set-ups are followed."""
        self.rank = 0
        """Its place among the options on that machine."""

        # The rest is for annealing. It may be a guess, and so must give no bound.
        self.duration: i64 = 0
        self.uses = vec[Use]()
        """That of the machine which decides its set-up comes first."""
        self.earliest = filled(POINTS, -FAR)
        self.latest = filled(POINTS, FAR)
        self.periods: Periods | None = None
        self.pauses = False
        self.setup_periods: Periods | None = None
        """Only if a set-up runs from its `BEGIN` to its `START`."""
        self.setup: i64 = 0
        """The work of that set-up, unless its machine decides."""
        self.values = vec[i64]()
        """Pairs of a variable and the value that the option gives it."""
        self.shared = vec[i64]()
        """Those of the pairs on which it must agree with other activities."""
        self.is_absent = False
        self.cost: i64 = 0


@final
class Arc:
    """The target's slot is at least the source's plus a lag for the option of each."""

    def __init__(
        self, source_slot: i64, target_slot: i64, source_lags: vec[i64], target_lags: vec[i64]
    ) -> None:
        self.source = source_slot // POINTS
        self.target = target_slot // POINTS
        self.source_slot = source_slot
        self.target_slot = target_slot
        self.target_point = target_slot % POINTS
        self.source_lags = source_lags
        self.target_lags = target_lags
        self.source_clock: Periods | None = None
        self.target_clock: Periods | None = None
        """With these, each end counts in its own working time."""
        self.clock_lag: i64 = 0

    def earliest(self, time: i64, source_option: i64, target_option: i64) -> i64:
        """That of the target's slot, if the source's is at this time."""
        time += self.source_lags[source_option]
        source_clock = self.source_clock
        target_clock = self.target_clock
        if source_clock is not None and target_clock is not None:
            time = target_clock.units_before(source_clock.time_of(time) + self.clock_lag)
        return time + self.target_lags[target_option]


@final
class Activity:
    def __init__(self, number: i64, start: i64) -> None:
        self.number = number
        self.start = start
        """Its variable."""
        self.options = vec[Option]()
        self.links: list[Link] = []
        """Those that lead out of its start, other than set-ups."""
        self.incoming = vec[Arc]()
        self.outgoing = vec[Arc]()
        self.releases = vec[Use]()
        """The uses of other activities that end at one of its times."""
        self.is_pinned = False

    def options_under(self, literal: int) -> list[Option]:
        """Those under which the literal is sure to be true."""
        return [option for option in self.options if option.case.is_true(literal)]


@final
class Resource:
    def __init__(self, capacity: i64) -> None:
        self.capacity = capacity
        self.is_machine = False
        self.is_stock = False
        self.setups: KindTable | None = None
        self.has_working_setups = False
        """Otherwise they are idle time."""
        self.first_kind: i64 = NONE
        self.first_setup: i64 = 0
        self.fixed: list[tuple[int, int, int, int]] = []
        """The start, end, amount and kind of each use at constant times, such as a break."""


@final
class Sequence:
    """Tasks whose neighbours decide a variable of each, such as the cost of its set-up."""

    def __init__(self, table: KindTable, first: i64, backward: bool) -> None:
        self.table = table
        self.first = first
        self.backward = backward
        self.activities = vec[i64]()
        """`NONE` for a task at a constant time."""
        self.times = vec[i64]()
        self.options = vec[vec[i64]]()
        """For each task, 1 for each option under which it is in the sequence."""
        self.kinds = vec[i64]()
        self.results = vec[i64]()


@final
class Goal:
    """A term of the objective: the latest of some times, or else a floor."""

    def __init__(self, weight: float, floor: int) -> None:
        self.weight = weight
        self.floor = floor
        self.ends: list[tuple[int, list[int]]] = []
        """Each is a slot, with an offset for each option of its activity."""


@final
class Plant:
    def __init__(self) -> None:
        self.activities = vec[Activity]()
        self.resources = vec[Resource]()
        self.uses = vec[Use]()
        self.sequences: list[Sequence] = []
        self.goals: list[Goal] = []
        self.circuits: list[SetupCircuit] = []
        self.slots: dict[int, int] = {}
        """The slot that each variable of a time stands for."""
        self.twins: set[tuple[int, int]] = set()
        """Pairs of slots that share one variable, such as the ends of tasks that end together."""
        self.setups: dict[int, int] = {}
        """The activity whose set-up's work each of these variables is."""
        self.variable_count: i64 = 0
