"""What one more stop would add to the price of a route, each kind of rule in constant time."""

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.specialists.fleets.search.route import ON_BOARD, STRIDE, Route
from unanim.native.specialists.fleets.search.timetable import Segment, Timetable, joined, stop
from unanim.native.specialists.fleets.view import NEVER


def distance_price(plan: Plan, route: Route, detour: i64) -> float:
    kind = route.kind
    price = kind.rate * float(detour)
    if route.distance + detour > kind.farthest:
        overreach = route.distance + detour - max(route.distance, kind.farthest)
        price += plan.reach_penalty.weight * float(overreach)
    return price


def budget_price(plan: Plan, route: Route, place: i64, position: i64) -> float:
    budget = plan.fleet.budget
    if budget is None:
        return 0.0
    size = plan.fleet.size
    tail, head = route.stops[position], route.stops[position + 1]
    extra = budget.inbound[place * size + tail] + budget.outbound[place * size + head]
    direct = budget.outbound[tail * size + head] if route.last > 1 else i64(0)
    return plan.spending_fine(extra - direct)


def load_price(plan: Plan, route: Route, place: i64, position: i64) -> float:
    overload: i64 = 0
    for profile in route.profiles:
        if not profile.load.is_total:
            overload += profile.added_by(place, position)
    return plan.load_penalty.weight * float(overload)


def pair_fine(plan: Plan, route: Route, pickup: i64, position: i64) -> float:
    """For carrying its goods on from that position."""
    overload: i64 = 0
    for profile in route.profiles:
        if not profile.load.is_total:
            level = profile.cells[STRIDE * position + ON_BOARD] + profile.load.changes[pickup]
            overload += max(level - max(profile.capacity, profile.peak), 0)
    return plan.load_penalty.weight * float(overload)


def time_price(plan: Plan, route: Route, first: i64, second: i64, position: i64) -> float:
    size = plan.fleet.size
    price = 0.0
    for timetable in route.timetables:
        travel = timetable.shift.travel
        leg = travel.inbound[first * size + route.stops[position]]
        whole = joined(timetable.prefix(position), leg, _stop(plan, timetable, first))
        last = first
        if second != NONE:
            leg = travel.outbound[first * size + second]
            whole = joined(whole, leg, _stop(plan, timetable, second))
            last = second
        leg = travel.outbound[last * size + route.stops[position + 1]]
        whole = joined(whole, leg, timetable.suffix(position + 1))
        excess = timetable.excess_of(whole) - timetable.plain_excess
        price += plan.time_penalty.weight * float(excess)
        price += timetable.cost_of(whole) - timetable.plain_cost
    plan.work += 2 + 8 * len(route.timetables)
    return price


def _stop(plan: Plan, timetable: Timetable, place: i64) -> Segment:
    clock = timetable.shift.clock
    if plan.fleet.node_of[place] == NONE:
        return stop(clock.reload_time, -NEVER, timetable.shift.last_reload)
    return stop(clock.service[place], clock.opens[place], clock.closes[place])
