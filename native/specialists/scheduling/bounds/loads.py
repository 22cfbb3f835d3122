"""Bounds from the work that a flexible shop's resources must get through before the goal."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.bounds.changeovers import least_changeover
from unanim.native.specialists.scheduling.bounds.preemption import preemptive_bound
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.specialists.scheduling.reading.activities import Activity, Holding, Option
from unanim.native.specialists.scheduling.reading.shop import Shop, sure_gap

MAX_POOLS: Final = 64
MAX_ENERGY: Final = 1 << 50


@final
class Share:
    """What one option asks of one resource, and the least time before and after that."""

    def __init__(
        self, activity: Activity, option: Option, holding: Holding, head: int, lead: int
    ) -> None:
        self.activity = activity
        self.option = option
        self.resource = holding.resource
        self.duration = holding.duration
        self.energy = holding.duration * holding.demand
        self.head = head
        self.tail = lead - holding.duration


@final
class Load:
    """`fixed + sum(energy of each chosen option) <= capacity * goal`."""

    def __init__(self, capacity: int, fixed: int) -> None:
        self.capacity = capacity
        self.fixed = fixed
        self.energies: dict[Option, int] = {}

    def least(self, activity: Activity) -> int:
        return min([self.energies.get(option, 0) for option in activity.options])


@final
class Loads:
    """`network` must be the shop's relaxation, and have a goal."""

    def __init__(self, shop: Shop, network: TemporalNetwork, bound: int) -> None:
        self.shop = shop
        self.network = network
        self.capacities = shop.tasks.requests.capacities
        self.shares: dict[int, list[Share]] = {}
        self.owners: dict[Option, Activity] = {}
        for activity in self.shop.activities:
            shop.tasks.pace(activity)
            self._note_shares(activity)
        self.bound = max(bound, self._pooled_bound())
        """The goal starts no sooner."""
        for resource in self.shares:
            shop.tasks.settings.pace(len(self.shares[resource]))
            self.bound = max(self.bound, self._changeover_bound(resource))
        self.loads = [self._load_of(resource) for resource in self.shares]
        self.loads = [load for load in self.loads if self._is_modest(load)]
        self.total = Load(0, 0)
        for load in self.loads:
            self.total.capacity += load.capacity
            self.total.fixed += load.fixed
            for option, energy in load.energies.items():
                self.total.energies[option] = self.total.energies.get(option, 0) + energy
        for load in [*self.loads, self.total] if self.loads else []:
            self.bound = max(self.bound, -(-self.least_total(load) // load.capacity))

    def lead_of(self, variable: int) -> int:
        """How much later than this time the goal starts at least."""
        network = self.network
        node = network.nodes[variable]
        if node < 0 or network.tails[node] <= NEVER // 2:
            return NEVER
        return int(network.tails[node] + network.durations[node]) - network.offsets[variable]

    def _note_shares(self, activity: Activity) -> None:
        network = self.network
        doubtful = self.shop.tasks.requests.doubtful
        afters = dict.fromkeys([link.after for link in activity.links])
        for option in activity.options:
            self.owners[option] = activity
            for holding in option.holdings:
                start, resource = holding.start, holding.resource
                release = int(network.releases[network.nodes[start]]) + network.offsets[start]
                head = max(release, option.case.lower(start))
                lead = self.lead_of(start)
                for after in afters if start == activity.start else {}:
                    lead = max(lead, sure_gap(activity, option, after) + self.lead_of(after))
                if lead > NEVER // 2 and self.capacities[resource] > 0 and resource not in doubtful:
                    share = Share(activity, option, holding, head, min(lead, -NEVER))
                    self.shares.setdefault(resource, []).append(share)

    def _pooled_bound(self) -> int:
        """The tasks that cannot avoid a set of resources share the sum of its capacities."""
        held: dict[Option, list[Share]] = {}
        for shares in self.shares.values():
            for share in shares:
                held.setdefault(share.option, []).append(share)
        pools: dict[frozenset[int], None] = {frozenset(self.shares): None}
        for activity in self.shop.activities:
            machines = [
                option.machine for option in activity.options if option.machine in self.shares
            ]
            pools[frozenset(machines)] = None
        bound: int = NEVER
        alone = [frozenset([resource]) for resource in self.shares]
        for pool in dict.fromkeys(alone + list(pools)[:MAX_POOLS]):
            users: dict[Activity, None] = {}
            for resource in pool:
                for share in self.shares[resource]:
                    users[share.activity] = None
            tasks: list[tuple[int, int, int]] = []
            for activity in users:
                self.shop.tasks.pace(activity)
                _add_pooled_task(tasks, activity, pool, held)
            if tasks:
                capacity = sum([self.capacities[resource] for resource in pool])
                bound = max(bound, preemptive_bound(tasks, capacity))
        return bound

    def _load_of(self, resource: int) -> Load:
        shares = self.shares[resource]
        head = min([share.head for share in shares])
        tail = min([share.tail for share in shares])
        capacity = self.capacities[resource]
        # The row must also hold if no task takes the resource.
        load = Load(capacity, capacity * min(head + tail, self.bound))
        for share in shares:
            load.energies[share.option] = load.energies.get(share.option, 0) + share.energy
        problem = self.shop.tasks.problem
        for fixture in self.shop.tasks.fixtures:
            for holding in fixture.options[0].holdings:
                earliest, latest = problem.lower[holding.start], problem.upper[holding.start]
                inside = min(earliest + holding.duration, self.bound - tail) - max(latest, head)
                if holding.resource == resource and inside > 0:
                    load.fixed += inside * holding.demand
        return load

    def _changeover_bound(self, resource: int) -> int:
        """The tasks that have no choice but this machine, with the set-ups between them."""
        machine = self.shop.machines.get(resource)
        if machine is None or len(machine.sure) == 0:
            return NEVER
        shares = {
            share.option: share
            for share in self.shares[resource]
            if len(share.activity.options) == 1
            and share.option.machine == resource
            and all(each.start == share.activity.start for each in share.option.holdings)
        }
        if not shares:
            return NEVER
        ranks = vec[i64]([option.rank for option in shares])
        bound = int(least_changeover(machine.sure, len(machine.options), ranks))
        bound += sum([share.duration for share in shares.values()])
        bound += min([share.head for share in shares.values()])
        return bound + min([share.tail for share in shares.values()])

    def _is_modest(self, load: Load) -> bool:
        reach = max(abs(self.bound), abs(int(self.network.deadlines[self.network.goal])))
        return abs(load.fixed) + sum(load.energies.values()) + load.capacity * reach <= MAX_ENERGY

    def least_total(self, load: Load) -> int:
        """Its left side, if each activity takes the option that adds least."""
        activities = {self.owners[option] for option in load.energies}
        return load.fixed + sum([load.least(activity) for activity in activities])


def _add_pooled_task(
    tasks: list[tuple[int, int, int]],
    activity: Activity,
    pool: frozenset[int],
    held: dict[Option, list[Share]],
) -> None:
    heads: list[int] = []
    energies: list[int] = []
    tails: list[int] = []
    for option in activity.options:
        shares = [share for share in held.get(option, []) if share.resource in pool]
        if not shares:
            return
        heads.append(min([share.head for share in shares]))
        energies.append(sum([share.energy for share in shares]))
        tails.append(min([share.tail for share in shares]))
    tasks.append((min(heads), min(energies), min(tails)))
