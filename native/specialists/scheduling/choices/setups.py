"""Works out each machine's set-up times from the links between its tasks."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.propagators.scheduling.no_overlap import MAX_PAIRED_TASKS
from unanim.native.specialists.scheduling.choices.cases import Case
from unanim.native.specialists.scheduling.choices.links import Conditionals, Link
from unanim.native.specialists.scheduling.choices.operations import Operation, Operations, Way
from unanim.native.specialists.scheduling.choices.requests import NOTHING
from unanim.native.specialists.scheduling.precedences import MAX_GAP
from unanim.native.support.buffers import filled
from unanim.native.support.changeovers import KindTable, least_gaps

MAX_WAYS: Final = 4096
MAX_TABLED_WAYS: Final = 512
"""The set-ups of a row with more tasks are left to list scheduling, which needs no square table."""


@final
class Machine:
    """Its tables have a row for the way before and a column for the way after; or are empty."""

    def __init__(self) -> None:
        self.ways: list[Way] = []
        self.likely = vec[i64]()
        """The set-ups that suffice between neighbours."""
        self.sure = vec[i64]()
        """The set-ups that are certainly needed."""

    def note(self, before: Way, after: Way, setup: int, is_sure: bool) -> None:
        size = len(self.ways)
        if setup <= 0 or size > MAX_WAYS:
            return
        if len(self.likely) == 0:
            self.likely = filled(size * size, 0)
            self.sure = filled(size * size, 0)
        place: i64 = before.slot * size + after.slot
        time: i64 = min(setup, MAX_GAP)
        self.likely[place] = max(self.likely[place], time)
        if is_sure:
            self.sure[place] = max(self.sure[place], time)


def find_machines(operations: Operations) -> dict[int, Machine]:
    """Also gives each way its machine, and each operation its conditional precedences."""
    conditionals = operations.conditionals
    by_start = operations.by_start
    paired: list[Link] = []
    for first, second in conditionals.pairs:
        paired += [operations.anchored(first), operations.anchored(second)]
    machines = _assign_machines(operations, paired)
    for resource, table in operations.requests.setups.items():
        if resource in machines:
            _note_table(machines[resource], resource, table)
            operations.settings.checkpoint()
    unexplained: list[Link] = []
    for single in conditionals.singles:
        link = operations.anchored(single)
        source = by_start.get(link.before)
        target = by_start.get(link.after)
        if source is not None and _is_precedence(link, source, target):
            source.links.append(link)
        else:
            unexplained.append(link)
    directions = {(link.before, link.after) for link in unexplained}
    for place in range(len(paired)):
        _note_setups(paired[place], paired[place ^ 1], operations, machines)
    for link in unexplained:
        if (link.after, link.before) in directions:
            _note_setups(link, None, operations, machines)
    return machines


def _note_table(machine: Machine, resource: int, table: KindTable) -> None:
    """A set-up is sure only as far as no task of any kind could shorten it by coming between."""
    holdings = [
        next(each for each in way.holdings if each.resource == resource) for way in machine.ways
    ]
    kinds = [holding.kind for holding in holdings]
    size = len(kinds)
    if size > MAX_TABLED_WAYS:
        return
    is_small = table.width <= MAX_PAIRED_TASKS
    others = list(range(table.width)) if is_small else []
    least = (
        least_gaps(table, kinds + others, [1] * (size + len(others)))[0] if is_small else vec[i64]()
    )
    for before in machine.ways:
        spare = before.duration - holdings[before.slot].duration
        for after in machine.ways:
            if before is not after and min(kinds[before.slot], kinds[after.slot]) != NOTHING:
                setup = table.between(kinds[before.slot], kinds[after.slot])
                machine.note(before, after, int(setup) - spare, False)
                if is_small:
                    gap = least[before.slot * (size + len(others)) + after.slot]
                    machine.note(before, after, int(gap) - spare, True)


def _is_precedence(link: Link, source: Operation, target: Operation | None) -> bool:
    """Whether it holds as soon as its two tasks are done in the right ways."""
    for alternative in link.alternatives:
        if not (
            source.decides(~alternative) or (target is not None and target.decides(~alternative))
        ):
            return False
    return True


def _assign_machines(operations: Operations, links: list[Link]) -> dict[int, Machine]:
    """A way that holds several machines follows the one whose tasks are most densely linked."""
    capacities = operations.requests.capacities
    everything = [*operations.by_start.values(), *operations.fixtures]
    users: dict[int, set[int]] = {}
    shared: set[int] = set()
    has_several = False
    for operation in everything:
        for way in operation.ways:
            has_several = has_several or len(way.holdings) > 1
            for holding in way.holdings:
                users.setdefault(holding.resource, set()).add(operation.start)
                if 2 * holding.demand <= capacities[holding.resource]:
                    shared.add(holding.resource)
    machines = {resource: Machine() for resource in users if resource not in shared}
    densities = dict.fromkeys(machines, 0.0)
    if has_several:
        targets: dict[int, set[int]] = {}
        for link in links:
            targets.setdefault(link.before, set()).add(link.after)
        for resource in machines:
            starts = users[resource]
            linked = sum([len(targets[start] & starts) for start in starts if start in targets])
            densities[resource] = linked / (len(starts) * len(starts))
    for resource in machines:
        densities[resource] += float(resource in operations.requests.setups)
    for operation in everything:
        for way in operation.ways:
            held = [holding.resource for holding in way.holdings if holding.resource in machines]
            if held:
                way.machine = max(held, key=densities.__getitem__)
                way.slot = len(machines[way.machine].ways)
                machines[way.machine].ways.append(way)
    return machines


def _note_setups(
    link: Link, opposite: Link | None, operations: Operations, machines: dict[int, Machine]
) -> None:
    source = operations.by_start.get(link.before)
    target = operations.by_start.get(link.after)
    if source is None or target is None or source is target:
        return
    for before in source.ways:
        if before.machine == NOTHING or _has_true_alternative(link, before.case):
            continue
        for after in target.ways:
            if after.machine == before.machine and not _has_true_alternative(link, after.case):
                setup = before.case.gap(link, after.case) - before.duration
                if setup > 0:
                    # With a negative gap, the opposite link can hold in this order as well.
                    is_sure = (
                        opposite is not None
                        and before.case.gap(opposite, after.case) >= 0
                        and _is_binding(link, before.case, after.case, operations.conditionals)
                    )
                    machines[before.machine].note(before, after, setup, is_sure)


def _has_true_alternative(link: Link, case: Case) -> bool:
    for alternative in link.alternatives:
        if case.is_true(alternative):
            return True
    return False


def _is_binding(link: Link, one: Case, other: Case, conditionals: Conditionals) -> bool:
    """Whether the two cases together leave it no alternative."""
    for alternative in link.alternatives:
        if one.is_true(~alternative) or other.is_true(~alternative):
            continue
        if alternative not in conditionals.differing:
            return False
        bounds: set[int] = set()
        first, second = conditionals.differing[alternative]
        for variable in [first, second]:
            bounds.add(max(one.lower(variable), other.lower(variable)))
            bounds.add(min(one.upper(variable), other.upper(variable)))
        if len(bounds) > 1:
            return False
    return True
