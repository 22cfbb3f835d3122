"""Bounds from the work that a flexible shop's resources must get through before the goal."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.bounds.changeovers import least_changeover
from unanim.native.specialists.scheduling.bounds.preemption import preemptive_bound
from unanim.native.specialists.scheduling.choices.operations import Holding, Operation, Way
from unanim.native.specialists.scheduling.choices.shop import Shop, sure_gap
from unanim.native.specialists.scheduling.graph import NEVER
from unanim.native.specialists.scheduling.network import TemporalNetwork

MAX_POOLS: Final = 64
MAX_ENERGY: Final = 1 << 50


@final
class Share:
    """What one way asks of one resource, and the least time before and after that."""

    def __init__(
        self, operation: Operation, way: Way, holding: Holding, head: int, lead: int
    ) -> None:
        self.operation = operation
        self.way = way
        self.resource = holding.resource
        self.duration = holding.duration
        self.energy = holding.duration * holding.demand
        self.head = head
        self.tail = lead - holding.duration


@final
class Load:
    """`fixed + sum(energy of each chosen way) <= capacity * goal`."""

    def __init__(self, capacity: int, fixed: int) -> None:
        self.capacity = capacity
        self.fixed = fixed
        self.energies: dict[Way, int] = {}

    def least(self, operation: Operation) -> int:
        return min([self.energies.get(way, 0) for way in operation.ways])


@final
class Loads:
    """`network` must be the shop's relaxation, and have a goal."""

    def __init__(self, shop: Shop, network: TemporalNetwork, bound: int) -> None:
        self.shop = shop
        self.network = network
        self.operations = list(shop.operations.by_start.values())
        self.capacities = shop.operations.requests.capacities
        self.shares: dict[int, list[Share]] = {}
        self.owners: dict[Way, Operation] = {}
        for operation in self.operations:
            shop.operations.pace(operation)
            self._note_shares(operation)
        self.bound = max(bound, self._pooled_bound())
        """The goal starts no sooner."""
        for resource in self.shares:
            shop.operations.settings.pace(len(self.shares[resource]))
            self.bound = max(self.bound, self._changeover_bound(resource))
        self.loads = [self._load_of(resource) for resource in self.shares]
        self.loads = [load for load in self.loads if self._is_modest(load)]
        self.total = Load(0, 0)
        for load in self.loads:
            self.total.capacity += load.capacity
            self.total.fixed += load.fixed
            for way, energy in load.energies.items():
                self.total.energies[way] = self.total.energies.get(way, 0) + energy
        for load in [*self.loads, self.total] if self.loads else []:
            self.bound = max(self.bound, -(-self.least_total(load) // load.capacity))

    def _lead(self, variable: int) -> int:
        """How much later than this time the goal starts at least."""
        network = self.network
        node = network.nodes[variable]
        if node < 0 or network.tails[node] <= NEVER // 2:
            return NEVER
        return int(network.tails[node] + network.durations[node]) - network.offsets[variable]

    def _note_shares(self, operation: Operation) -> None:
        network = self.network
        start = operation.start
        release = int(network.releases[network.nodes[start]]) + network.offsets[start]
        doubtful = self.shop.operations.requests.doubtful
        afters = dict.fromkeys([link.after for link in operation.links])
        for way in operation.ways:
            self.owners[way] = operation
            lead = self._lead(start)
            for after in afters:
                lead = max(lead, sure_gap(operation, way, after) + self._lead(after))
            head = max(release, way.case.lower(start))
            for holding in way.holdings if lead > NEVER // 2 else []:
                resource = holding.resource
                if self.capacities[resource] > 0 and resource not in doubtful:
                    share = Share(operation, way, holding, head, min(lead, -NEVER))
                    self.shares.setdefault(resource, []).append(share)

    def _pooled_bound(self) -> int:
        """The tasks that cannot avoid a set of resources share the sum of its capacities."""
        held: dict[Way, list[Share]] = {}
        for shares in self.shares.values():
            for share in shares:
                held.setdefault(share.way, []).append(share)
        pools: dict[frozenset[int], None] = {frozenset(self.shares): None}
        for operation in self.operations:
            machines = [way.machine for way in operation.ways if way.machine in self.shares]
            pools[frozenset(machines)] = None
        bound: int = NEVER
        alone = [frozenset([resource]) for resource in self.shares]
        for pool in dict.fromkeys(alone + list(pools)[:MAX_POOLS]):
            users: dict[Operation, None] = {}
            for resource in pool:
                for share in self.shares[resource]:
                    users[share.operation] = None
            tasks: list[tuple[int, int, int]] = []
            for operation in users:
                self.shop.operations.pace(operation)
                _add_pooled_task(tasks, operation, pool, held)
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
            load.energies[share.way] = load.energies.get(share.way, 0) + share.energy
        for fixture in self.shop.operations.fixtures:
            start = self.shop.operations.problem.lower[fixture.start]
            for holding in fixture.ways[0].holdings:
                inside = min(start + holding.duration, self.bound - tail) - max(start, head)
                if holding.resource == resource and inside > 0:
                    load.fixed += inside * holding.demand
        return load

    def _changeover_bound(self, resource: int) -> int:
        """The tasks that have no choice but this machine, with the set-ups between them."""
        machine = self.shop.machines.get(resource)
        if machine is None or len(machine.sure) == 0:
            return NEVER
        shares = {
            share.way: share
            for share in self.shares[resource]
            if len(share.operation.ways) == 1 and share.way.machine == resource
        }
        if not shares:
            return NEVER
        slots = vec[i64]([way.slot for way in shares])
        bound = int(least_changeover(machine.sure, len(machine.ways), slots))
        bound += sum([share.duration for share in shares.values()])
        bound += min([share.head for share in shares.values()])
        return bound + min([share.tail for share in shares.values()])

    def _is_modest(self, load: Load) -> bool:
        reach = max(abs(self.bound), abs(int(self.network.deadlines[self.network.goal])))
        return abs(load.fixed) + sum(load.energies.values()) + load.capacity * reach <= MAX_ENERGY

    def least_total(self, load: Load) -> int:
        """Its left side, if each operation takes the way that adds least."""
        operations = {self.owners[way] for way in load.energies}
        return load.fixed + sum([load.least(operation) for operation in operations])


def _add_pooled_task(
    tasks: list[tuple[int, int, int]],
    operation: Operation,
    pool: frozenset[int],
    held: dict[Way, list[Share]],
) -> None:
    heads: list[int] = []
    energies: list[int] = []
    tails: list[int] = []
    for way in operation.ways:
        shares = [share for share in held.get(way, []) if share.resource in pool]
        if not shares:
            return
        heads.append(shares[0].head)
        energies.append(sum([share.energy for share in shares]))
        tails.append(min([share.tail for share in shares]))
    tasks.append((min(heads), min(energies), min(tails)))
