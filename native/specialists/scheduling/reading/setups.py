"""Works out each machine's set-up times from the links between its tasks."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.propagators.scheduling.no_overlap import MAX_PAIRED_TASKS
from unanim.native.specialists.scheduling.network.precedences import MAX_GAP
from unanim.native.specialists.scheduling.reading.activities import Activity, Option
from unanim.native.specialists.scheduling.reading.cases import Case
from unanim.native.specialists.scheduling.reading.links import Conditionals, Link
from unanim.native.specialists.scheduling.reading.tasks import Tasks
from unanim.native.specialists.scheduling.shapes import MAX_TABLED_OPTIONS
from unanim.native.support.buffers import filled
from unanim.native.support.changeovers import KindTable, least_gaps

MAX_OPTIONS: Final = 4096


@final
class Machine:
    """Its tables have a row for the option before and a column for the one after; or are empty."""

    def __init__(self) -> None:
        self.options: list[Option] = []
        self.likely = vec[i64]()
        """The set-ups that suffice between neighbours."""
        self.sure = vec[i64]()
        """The set-ups that are certainly needed."""

    def note(self, before: Option, after: Option, setup: int, is_sure: bool) -> None:
        size = len(self.options)
        if setup <= 0 or size > MAX_OPTIONS:
            return
        if len(self.likely) == 0:
            self.likely = filled(size * size, 0)
            self.sure = filled(size * size, 0)
        place: i64 = before.rank * size + after.rank
        time: i64 = min(setup, MAX_GAP)
        self.likely[place] = max(self.likely[place], time)
        if is_sure:
            self.sure[place] = max(self.sure[place], time)


def find_machines(tasks: Tasks) -> dict[int, Machine]:
    """Also gives each option its machine, and each activity its conditional precedences."""
    conditionals = tasks.conditionals
    by_start = tasks.by_start
    paired: list[Link] = []
    for first, second in conditionals.pairs:
        paired += [_anchored(tasks, first), _anchored(tasks, second)]
    machines = _assign_machines(tasks, paired)
    for resource, table in tasks.requests.setups.items():
        if resource in machines:
            _note_table(machines[resource], resource, table)
            tasks.settings.checkpoint()
    unexplained: list[Link] = []
    for single in conditionals.singles:
        link = _anchored(tasks, single)
        source = by_start.get(link.before)
        target = by_start.get(link.after)
        if source is not None and _is_precedence(link, source, target):
            source.links.append(link)
        else:
            unexplained.append(link)
    directions = {(link.before, link.after) for link in unexplained}
    for place in range(len(paired)):
        _note_setups(paired[place], paired[place ^ 1], tasks, machines)
    for link in unexplained:
        if (link.after, link.before) in directions:
            _note_setups(link, None, tasks, machines)
    return machines


def _anchored(tasks: Tasks, link: Link) -> Link:
    """The link between the tasks' own starts."""
    if link.before not in tasks.anchors and link.after not in tasks.anchors:
        return link
    moved = link.unless(link.alternatives[:])
    for time in [link.before, link.after]:
        request = tasks.anchors.get(time)
        if request is not None:
            moved.alternatives.append(~request.selector if request.value == 1 else request.selector)
            if time == link.before:
                moved.before = request.start
            else:
                moved.after = request.start
    return moved


def _note_table(machine: Machine, resource: int, table: KindTable) -> None:
    """A set-up is sure only as far as no task of any kind could shorten it by coming between."""
    holdings = [
        next(each for each in option.holdings if each.resource == resource)
        for option in machine.options
    ]
    kinds = [holding.kind for holding in holdings]
    size = len(kinds)
    if size > MAX_TABLED_OPTIONS:
        return
    is_small = table.width <= MAX_PAIRED_TASKS
    others = list(range(table.width)) if is_small else []
    least = (
        least_gaps(table, kinds + others, [1] * (size + len(others)))[0] if is_small else vec[i64]()
    )
    for before in machine.options:
        spare = before.span - holdings[before.rank].duration
        for after in machine.options:
            if before is not after and min(kinds[before.rank], kinds[after.rank]) != NONE:
                setup = table.between(kinds[before.rank], kinds[after.rank])
                machine.note(before, after, int(setup) - spare, False)
                if is_small:
                    gap = least[before.rank * (size + len(others)) + after.rank]
                    machine.note(before, after, int(gap) - spare, True)


def _is_precedence(link: Link, source: Activity, target: Activity | None) -> bool:
    """Whether it holds as soon as its two tasks have the right options."""
    ends = [source] if target is None else [source, target]
    return all(any(end.options_under(~each) for end in ends) for each in link.alternatives)


def _assign_machines(tasks: Tasks, links: list[Link]) -> dict[int, Machine]:
    """An option that holds several machines follows the one whose tasks are most densely linked."""
    capacities = tasks.requests.capacities
    everything = [*tasks.by_start.values(), *tasks.fixtures]
    users: dict[int, set[int]] = {}
    shared: set[int] = set()
    has_several = False
    for activity in everything:
        for option in activity.options:
            has_several = has_several or len(option.holdings) > 1
            for holding in option.holdings:
                users.setdefault(holding.resource, set()).add(activity.start)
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
        densities[resource] += float(resource in tasks.requests.setups)
    for activity in everything:
        for option in activity.options:
            held = [holding.resource for holding in option.holdings if holding.resource in machines]
            if held:
                option.machine = max(held, key=densities.__getitem__)
                option.rank = len(machines[option.machine].options)
                machines[option.machine].options.append(option)
    return machines


def _note_setups(
    link: Link, opposite: Link | None, tasks: Tasks, machines: dict[int, Machine]
) -> None:
    source = tasks.by_start.get(link.before)
    target = tasks.by_start.get(link.after)
    if source is None or target is None or source is target:
        return
    for before in source.options:
        if before.machine == NONE or before.case.lifts(link):
            continue
        for after in target.options:
            if after.machine == before.machine and not after.case.lifts(link):
                setup = before.case.gap(link, after.case) - before.span
                if setup > 0:
                    # With a negative gap, the opposite link can hold in this order as well.
                    is_sure = (
                        opposite is not None
                        and before.case.gap(opposite, after.case) >= 0
                        and _is_binding(link, before.case, after.case, tasks.conditionals)
                    )
                    machines[before.machine].note(before, after, setup, is_sure)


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
