"""Simulated annealing over the plans of a fleet, and its offers to the incumbent."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.builder import Builder
from unanim.native.problem import Problem
from unanim.native.settings import SLICE, Settings
from unanim.native.specialists.fleets.bounds.durations import DurationBounds
from unanim.native.specialists.fleets.search.insertion import NO_PRICE
from unanim.native.specialists.fleets.search.moves import Moves
from unanim.native.specialists.fleets.search.plan import Plan, Record
from unanim.native.specialists.fleets.search.route import Route
from unanim.native.specialists.fleets.search.side import SideRules
from unanim.native.specialists.fleets.search.values import Values, read_record
from unanim.native.specialists.fleets.view import FleetView
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT, LOCAL
from unanim.native.workers.worker import Specialist

NO_SCORE: Final = 1e300
TINY: Final = 1e-9
FILLED_AT_ONCE: Final = 200
FIRST_MOVES_PER_CUSTOMER: Final = 20
OPENING_RUNS: Final = 2
SAMPLES: Final = 101
HEAT: Final = 0.5
COLD: Final = 0.04
"""A run cools between these parts of the typical loss of a move; below that, little changes."""
QUENCH_PART: Final = 0.1
QUENCH_DROP: Final = 0.1
"""Its last part cools by this factor more, to reach a local optimum that keeps all rules."""
TRIALS: Final = 2
TRIAL_PART: Final = 0.075
TRIAL_HEAT: Final = 0.2
"""Before a run, short and cool ones try to do without a vehicle, which no single move can."""
MOVE_WORK: Final = 60
OFFER_WORK_PER_PLACE: Final = 4000
WORK_PER_OFFER_WORK: Final = 10
PROVABLE_CUSTOMERS: Final = 50.0
"""Beyond about this many, local search is worth more than the search for a proof."""
PROVABLE_PATIENCE: Final = 2e7


@final
class RouteSearch(Specialist):
    """Each run cools from the best plan, and is twice as long as the one before.

    A plan may break rules, at penalties that rise while it does. Its *score* is its cost with the
    rest of the objective.
    """

    def __init__(
        self,
        fleet: FleetView,
        side: Problem,
        covered: list[object],
        settings: Settings,
        is_central: bool = True,
    ) -> None:
        provable = PROVABLE_CUSTOMERS if fleet.is_plain else PROVABLE_CUSTOMERS / 3.0
        provable *= 2.5 if len(fleet.type_of) == 1 else 1.0
        scale = min(float(len(fleet.customers)) / provable, 20.0)
        super().__init__(
            "routes", EXPERT if is_central else LOCAL, int(PROVABLE_PATIENCE * scale**5)
        )
        self.is_opening = self.is_central = is_central
        """Whether the routes are so much of the model that other workers should wait for them."""
        self.is_provable = scale < 1.0
        self.is_accompanied = False
        """Whether a relaxation is making its opening, which leaves it half of the time."""
        self.covered = covered
        self.fleet = fleet
        self.random = Random(settings.seed)
        self.plan = Plan(fleet)
        self.moves = Moves(self.plan, self.random)
        self.durations = DurationBounds(fleet)
        """Made first, as the side rules may rename variables."""
        self.side = SideRules(side, self.plan, settings)
        self.values = Values(fleet)
        self.filled: i64 = 0
        """How many customers the first plan has dealt with."""
        self.score = NO_SCORE
        self.violation = 0.0
        """Of the user's own rules, by the current plan."""
        self.best: Record = {}
        self.best_score = NO_SCORE
        self.accepted_score = NO_SCORE
        self.is_offered = True
        self.followed = 0
        """The number of the last improvement of the incumbent that it knows."""
        self.runs: i64 = 0
        self.moves_left: i64 = FIRST_MOVES_PER_CUSTOMER * len(fleet.customers)
        self.temperature = 0.0
        self.cooling = 1.0
        self.quench_at: i64 = 0
        self.trials_left: i64 = 0
        self.is_trial = False
        self.gives_up_at: i64 = 0
        """The moves that are left when a trial ends, if no plan of it has kept the rules."""
        self.losses: list[float] = []
        self.offer_due: i64 = 0
        self.untimed_offer_due: i64 = 0
        self.is_retired = not self._are_frozen_stops_sound()

    def covered_rows(self) -> list[object]:
        return self.covered

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        self.durations.post(builder, incumbent.problem)

    def is_all_in_arcs(self) -> bool:
        """Whether lengths of arcs and plain loads are all that the vehicles have."""
        fleet = self.fleet
        is_simple = fleet.is_plain and len(fleet.lengths) + len(fleet.clocks) == 0
        return is_simple and not self.side.is_active

    def step(self, incumbent: Incumbent, work: i64) -> None:
        plan = self.plan
        end = self.spent + work
        runs = self.runs
        if self.filled < len(self.fleet.customers):
            self._fill(incumbent)
            end = 0
        else:
            self._follow(incumbent)
        while self.spent < end and self.runs == runs:
            self._move()
            self.spent += plan.work + MOVE_WORK
            plan.work = 0
        self.spent += plan.work
        plan.work = 0
        if not self.is_offered and (self.spent >= self.offer_due or self.runs > runs):
            self._offer_best(incumbent)
        if self.violation > 0.0 and self.spent >= self.untimed_offer_due:
            self._offer_without_times(incumbent)
        # Without an objective, an exact search of a small fleet has nothing to wait for.
        is_awaited = bool(incumbent.problem.objective) or not self.is_provable or self.spent < SLICE
        is_early = self.runs < OPENING_RUNS or self.is_accompanied
        self.is_opening = self.is_central and is_awaited and is_early

    def _fill(self, incumbent: Incumbent) -> None:
        plan = self.plan
        if self.filled == 0:
            incumbent.raise_bound(self.durations.least_objective(incumbent.problem))
            self.side.begin()
            plan.read(read_record(self.fleet, incumbent.settings.hint))
        first = self.filled
        self.filled = min(first + FILLED_AT_ONCE, len(self.fleet.customers))
        self.moves.fill(first, self.filled)
        self._take_move()
        if self.filled == len(self.fleet.customers):
            self._note_if_best()
            # Penalties keep no customer out, so one that is missing may go on no vehicle.
            self.is_retired = plan.missing > 0

    def _are_frozen_stops_sound(self) -> bool:
        """Not if one stands twice, or is a delivery whose pickup does not come before it."""
        fleet = self.fleet
        owners: dict[int, int] = {}
        for kind in fleet.types:
            for place in kind.frozen:
                mate = fleet.mates[place]
                is_early = mate >= 0 and fleet.is_pickup[mate] and owners.get(mate) != kind.number
                if fleet.node_of[place] >= 0 and (place in owners or is_early):
                    return False
                owners[place] = kind.number
            if len(kind.frozen) > 0 and len(kind.vehicles) > 1:
                return False
        return True

    def _take_move(self) -> None:
        plan = self.plan
        plan.add_up(1)
        plan.faults += self.side.follow()
        self.score = plan.cost + self.side.cost
        self.violation = self.side.violation + float(plan.faults)
        self.side.keep()
        plan.keep()

    def _move(self) -> None:
        plan = self.plan
        fines = plan.fines() + plan.rule_penalty.weight * self.violation
        limit = self.score + fines - self.temperature * math.log(1.0 - self.random.fraction())
        is_sampling = len(self.losses) < SAMPLES
        is_patient = is_sampling or self.side.has_costs or self.best_score == NO_SCORE
        if self.moves.make(NO_PRICE if is_patient else limit - self.score - plan.fines()):
            self._judge(limit, is_sampling)
        else:
            plan.undo()
        is_urgent = self.moves_left < self.quench_at or self.best_score == NO_SCORE
        plan.adapt(is_urgent)
        plan.rule_penalty.adapt(self.violation > 0.0, is_urgent)
        self.temperature *= self.cooling
        self.moves_left -= 1
        if self.moves_left == self.quench_at:
            self.cooling = math.pow(QUENCH_DROP, 1.0 / float(self.quench_at + 1))
        if plan.is_feasible():
            self.gives_up_at = 0
        if self.moves_left <= self.gives_up_at:
            self._start_run()

    def _judge(self, limit: float, is_sampling: bool) -> None:
        """Keep the move if it leaves a price of at most `limit`, or gives the best plan so far."""
        plan = self.plan
        side = self.side
        cost, overreach = plan.cost, plan.overreach
        plan.add_up(1)
        is_hopeful = side.has_costs or plan.cost + side.cost + plan.fines() <= limit
        faults = side.follow() if is_hopeful else i64(0)
        score = plan.cost + side.cost
        violation = side.violation + float(plan.faults + faults)
        # A missing road's length would swamp the losses.
        if is_sampling and abs(score - self.score) > TINY and plan.overreach == overreach:
            self._sample(abs(score - self.score))
        if is_hopeful and violation > 0.0:
            self.moves.has_hidden_rules = True
        is_record = violation == 0.0 and score < self.best_score - TINY and plan.is_feasible()
        fines = plan.fines() + plan.rule_penalty.weight * violation
        if is_hopeful and (is_record or score + fines <= limit):
            plan.faults += faults
            self.score = score
            self.violation = violation
            side.keep()
            plan.keep()
            self._note_if_best()
        else:
            plan.add_up(-1)
            plan.cost = cost
            side.undo()
            plan.undo()

    def _note_if_best(self) -> None:
        if (
            self.violation == 0.0
            and self.score < self.best_score - TINY
            and self.plan.is_feasible()
        ):
            self.best = self.plan.record()
            self.best_score = self.score
            self.is_offered = False

    def _sample(self, loss: float) -> None:
        self.losses.append(loss)
        if len(self.losses) == SAMPLES:
            heat = TRIAL_HEAT if self.is_trial else HEAT
            self.temperature = heat * sorted(self.losses)[SAMPLES // 2]
            self.cooling = math.pow(
                COLD / heat, 1.0 / float(max(self.moves_left - self.quench_at, 1))
            )

    def _start_run(self) -> None:
        if self.is_trial:
            self.plan.end_trial()
        else:
            self.runs += 1
            self.trials_left = TRIALS if self.runs > OPENING_RUNS else i64(0)
        length = float(FIRST_MOVES_PER_CUSTOMER * len(self.fleet.customers) << min(self.runs, 30))
        self.is_trial = False
        if self.best_score < NO_SCORE:
            self._take(self.best)
            route = self._dispensable_route() if self.trials_left > 0 else None
            if route is not None:
                self.trials_left -= 1
                self.is_trial = True
                length *= TRIAL_PART
                self.moves.evict(route)
                self._take_move()
        self.moves_left = int(length)
        self.quench_at = int(length * QUENCH_PART)
        self.gives_up_at = self.moves_left // 2 if self.is_trial else i64(0)
        # Moves from a good plan lose less than those from the first.
        self.losses = []
        self.temperature = 0.0

    def _dispensable_route(self) -> Route | None:
        """One with few stops on a dear vehicle, if the others have room for its load."""
        plan = self.plan
        odds = [kind.fixed_cost * self.random.fraction() for kind in self.fleet.types]
        best: Route | None = None
        for number in range(plan.used.size):
            route = plan.routes[plan.used.items[number]]
            key = (odds[route.kind.number], -route.last)
            is_free = len(route.kind.frozen) == 0 and key[0] > 0.0
            is_better = best is None or key > (odds[best.kind.number], -best.last)
            if is_free and is_better and self._has_room_without(route):
                best = route
        return best

    def _has_room_without(self, route: Route) -> bool:
        plan = self.plan
        for number in range(len(route.profiles)):
            room: i64 = -route.kind.capacities[number]
            for other in plan.routes:
                if other.last > 1 or other.kind is not route.kind:
                    room += other.kind.capacities[number] - other.profiles[number].peak
            if room < 0 and route.profiles[number].load.is_total:
                return False
        return True

    def _take(self, record: Record) -> None:
        self.plan.read(record)
        self._take_move()

    def _follow(self, incumbent: Incumbent) -> None:
        """Go on from a solution that another worker has found, if it is better than ours."""
        solution = incumbent.solution
        if solution is None or self.followed == incumbent.improvements:
            return
        self.followed = incumbent.improvements
        current = self.plan.record()
        self._take(read_record(self.fleet, dict(enumerate(solution))))
        self.accepted_score = self.score
        if self.score < self.best_score - TINY:
            self.best = self.plan.record()
            self.best_score = self.score
            self.is_offered = True
        else:
            self._take(current)

    def _offer_best(self, incumbent: Incumbent) -> None:
        self.is_offered = True
        if self._offer(incumbent, self.best, True) or self._offer(incumbent, self.best, False):
            self.accepted_score = self.best_score
        elif self.side.is_active or self.best_score <= self.accepted_score - 1.0:
            # Some rule that the evaluator lacks forbids it, so the next best plan is worth a try.
            self.best_score = self.accepted_score
            self.moves.has_hidden_rules = True

    def _offer_without_times(self, incumbent: Incumbent) -> None:
        """The engine may find times that keep the user's rules, or values for other variables."""
        if self.plan.is_feasible() and self.score < self.best_score - TINY:
            if self._offer(incumbent, self.plan.record(), False):
                self.followed = 0
            self.untimed_offer_due = self.offer_due + self.spent // 8

    def _offer(self, incumbent: Incumbent, record: Record, with_times: bool) -> bool:
        count = len(incumbent.problem.lower)
        found = self.values.of_record(record, with_times)
        values = {variable: value for variable, value in found.items() if variable < count}
        is_accepted = incumbent.offer(values)
        work: i64 = incumbent.completion.last_work + OFFER_WORK_PER_PLACE * self.fleet.size
        self.offer_due = self.spent + WORK_PER_OFFER_WORK * work
        if is_accepted:
            self.followed = incumbent.improvements
        return is_accepted
