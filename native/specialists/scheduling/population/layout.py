"""Lays out a shop's activities as nodes, and their options as modes."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.analysis.costs import sole_definition
from unanim.native.problem import EQUAL, Problem
from unanim.native.specialists.scheduling.network.precedences import MAX_GAP
from unanim.native.specialists.scheduling.network.resources import Resource
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.specialists.scheduling.population.modes import Mode, Modes
from unanim.native.specialists.scheduling.reading.activities import Activity, Option
from unanim.native.specialists.scheduling.reading.shop import Shop, precedence


@final
class Layout:
    """Its arcs suffice in every mode, and stretch with the duration."""

    def __init__(self, shop: Shop) -> None:
        tasks = shop.tasks
        problem = shop.skeleton()
        problem.upper = problem.upper[:]
        _spell_out_objective(problem)
        activities = [*shop.activities, *tasks.fixtures]
        own_modes = [[_mode_of(each, option) for option in each.options] for each in activities]
        shortest = Resource(1)
        for activity, modes in zip(activities, own_modes, strict=True):
            tasks.pace(activity)
            start = activity.start
            lags = _lags(activity, modes)
            least: int = min([mode.duration for mode in modes])
            if start in tasks.by_start:
                latest = [int(mode.deadline) - least for mode in modes if not mode.is_absent]
                # A start with one value would be taken for a constant that others share.
                problem.upper[start] = max([*latest, problem.lower[start] + 1])
            problem.linears += [precedence(start, least + lags[after], after) for after in lags]
            shortest.add(start, least, 1, least)
        network = TemporalNetwork(problem, [shortest])
        tasks.settings.checkpoint()
        network.capacities = tasks.requests.capacities
        by_node = [[Mode(0)] for _node in range(network.size)]
        nodes = [int(use.node) for use in network.uses[0]]
        for place in range(len(nodes)):
            by_node[nodes[place]] = own_modes[place]
        self.modes = Modes(network, by_node)
        self.numbers = {
            option: int(self.modes.firsts[nodes[place]] + option.place)
            for place in range(len(nodes))
            for option in activities[place].options
        }
        """That of each option's mode."""
        self.options = {number: option for option, number in self.numbers.items()}
        self._couple(shop)

    def _couple(self, shop: Shop) -> None:
        modes = self.modes
        numbers = self.numbers
        for budget in shop.couplings.budgets:
            amounts = {numbers[option]: amount for option, amount in budget.amounts.items()}
            modes.add_budget(amounts, budget.limit)
        for option, rivals in shop.couplings.clashes.items():
            modes.add_clashes(numbers[option], sorted([numbers[rival] for rival in rivals]))
        for machine in shop.machines.values():
            if len(machine.likely) > 0:
                modes.add_setups([numbers[option] for option in machine.options], machine.likely)
        modes.recount()

    def values_of(self, chosen: vec[i64]) -> dict[int, int]:
        """The variables that the modes fix."""
        values: dict[int, int] = {}
        for number in chosen:
            if number in self.options:
                for variable, (lower, upper) in self.options[number].case.bounds.items():
                    if lower == upper:
                        values[variable] = lower
        return values

    def modes_in(self, solution: list[int]) -> vec[i64]:
        chosen = self.modes.current[:]
        for number, option in self.options.items():
            if all(solution[variable] == value for variable, value in option.case.decisions):
                chosen[self.modes.nodes[number]] = number
        return chosen


def _mode_of(activity: Activity, option: Option) -> Mode:
    start = activity.start
    mode = Mode(option.span)
    mode.machine = option.machine
    mode.uses = [(each.resource, each.demand) for each in option.holdings if each.start == start]
    mode.is_absent = option.span == 0 and option.case.is_fixed(start)
    if not mode.is_absent:
        mode.release = option.case.lower(start)
        mode.deadline = option.case.upper(start) + option.span
    return mode


def _lags(activity: Activity, modes: list[Mode]) -> dict[int, int]:
    """The time from its end to each later time. A mode that holds nothing is stretched to fit."""
    lags: dict[int, int] = {}
    for holds in [True, False]:
        for option in activity.options:
            case = option.case
            mode = modes[option.place]
            for link in activity.links if holds == (option.span > 0) else []:
                if case.lifts(link):
                    continue
                excess = case.gap(link, case) - int(mode.duration)
                if holds or link.after not in lags:
                    lags[link.after] = max(lags.get(link.after, excess), excess)
                elif 0 < excess - lags[link.after] < MAX_GAP:
                    mode.duration += excess - lags[link.after]
                    mode.deadline += excess - lags[link.after]
    return lags


def _spell_out_objective(problem: Problem) -> None:
    """Replace an objective of one variable by the long sum that defines it."""
    row, costs = sole_definition(problem.objective, problem.linears) or (None, None)
    if row and costs and row.relation == EQUAL and len(row.variables) >= 3:
        problem.objective = costs.terms
        problem.linears.remove(row)
