"""Branches on the option that the most solutions seem to take."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.search.branching import Brancher
from unanim.native.specialists.covers.choices import Choices
from unanim.native.support.buffers import filled, floats
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import indices

CAVITY: Final = 0.84
"""How much of an option's own weight its group leaves out. At 1, short cycles make beliefs run
wild; at 0, this would be Sinkhorn's scaling."""
TINY: Final = 1e-200
NOISE: Final = 0.3
SAVED_ODDS: Final = 2.5
"""The odds in favour of an option that the run before had taken."""
OPENING_SWEEPS: Final = 3
FEWEST_PICKS: Final = 4
MOST_PICKS: Final = 64
OPTIONS_PER_PICK: Final = 512


@final
class Beliefs(Brancher):
    """Damped belief propagation over the groups, as a guide to search (Pesant 2019).

    A sweep takes time linear in the open members of groups, and serves several decisions.
    """

    def __init__(self, choices: Choices, random: Random) -> None:
        domains = choices.domains
        super().__init__(domains)
        self.choices = choices
        self.random = random
        self.odds = floats(len(choices.values), 1.0)
        self.messages = vec[float]()
        """From each group to each member: the others' weight, by which its odds were divided."""
        self.weights = floats(len(choices.members), 0.0)
        # Options, groups and members are sparse sets: what is decided moves behind a trailed end.
        self.options = indices(len(choices.values))
        self.options_cell = domains.new_cell(len(self.options))
        self.groups = indices(len(choices.slacks))
        self.groups_cell = domains.new_cell(len(self.groups))
        self.first_end_cell = len(domains.cells)
        for group in self.groups:
            domains.new_cell(choices.starts[group + 1])
        self.stamps = filled(len(self.options), 0)
        """Equal to `round` for the options that are open."""
        self.round: i64 = 0
        self.picks = filled(MOST_PICKS + 1, 0)
        self.pick_count: i64 = 0
        self.next_pick: i64 = 0
        self.expected_level: i64 = 0
        self.sweeps: i64 = 0
        self.start_afresh()

    def start_afresh(self) -> None:
        """Forget all beliefs, but lean towards the options that are taken now."""
        domains = self.domains
        choices = self.choices
        domains.work += 4 * len(self.options)
        for option in range(len(self.options)):
            variable = choices.variables[option]
            is_taken = domains.lower(variable) == choices.values[option] == domains.upper(variable)
            self.odds[option] = SAVED_ODDS if is_taken else 1.0 + NOISE * self.random.fraction()
        self.messages = floats(len(self.weights), 1.0)
        self.pick_count = 0
        self.sweeps = OPENING_SWEEPS

    def choose(self) -> bool:
        domains = self.domains
        if domains.level != self.expected_level:
            self.pick_count = 0
        self.expected_level = domains.level + 1
        while self.next_pick < self.pick_count and not self._is_open(self.picks[self.next_pick]):
            self.next_pick += 1
        if self.next_pick >= self.pick_count:
            self._drop_decided_options()
            for _sweep in range(self.sweeps):
                self._sweep()
            self.sweeps = 1
            self._pick()
            if self.pick_count == 0:
                return False
        option = self.picks[self.next_pick]
        return self.propose_equal(self.choices.variables[option], self.choices.values[option])

    def _is_open(self, option: i64) -> bool:
        domains = self.domains
        variable = self.choices.variables[option]
        return not domains.is_fixed(variable) and domains.contains(
            variable, self.choices.values[option]
        )

    def _drop_decided_options(self) -> None:
        options = self.options
        end = self.domains.cells[self.options_cell]
        self.domains.work += 2 * end
        self.round += 1
        for place in range(end - 1, -1, -1):
            option = options[place]
            if self._is_open(option):
                self.stamps[option] = self.round
            else:
                end -= 1
                options[place] = options[end]
                options[end] = option
        self.domains.set_cell(self.options_cell, end)

    def _sweep(self) -> None:
        groups = self.groups
        end = self.domains.cells[self.groups_cell]
        for place in range(end - 1, -1, -1):
            group = groups[place]
            if not self._weigh(group):
                end -= 1
                groups[place] = groups[end]
                groups[end] = group
        self.domains.set_cell(self.groups_cell, end)

    def _weigh(self, group: i64) -> bool:
        """Bring the odds of a group's options up to date; False if none is open."""
        domains = self.domains
        members = self.choices.members
        odds = self.odds
        messages = self.messages
        weights = self.weights
        stamps = self.stamps
        start = self.choices.starts[group]
        end = old_end = domains.cells[self.first_end_cell + group]
        total = self.choices.slacks[group] + TINY
        place = start
        while place < end:
            option = members[place]
            message = messages[place]
            if stamps[option] == self.round:
                weight = weights[place] = odds[option] * message
                total += weight
                place += 1
            else:
                end -= 1
                members[place] = members[end]
                members[end] = option
                messages[place] = messages[end]
                messages[end] = message
        for place in range(start, end):
            weight = weights[place]
            message = messages[place] = total - CAVITY * weight
            odds[members[place]] = weight / message
        if end != old_end:
            domains.set_cell(self.first_end_cell + group, end)
        domains.work += 2 * (old_end - start) + 2
        return end > start

    def _pick(self) -> None:
        """List the open options with the best odds, the best first."""
        picks = self.picks
        odds = self.odds
        end = self.domains.cells[self.options_cell]
        wanted = min(max(end // OPTIONS_PER_PICK, FEWEST_PICKS), MOST_PICKS)
        count: i64 = 0
        for place in range(end):
            option = self.options[place]
            rank = count
            while rank > 0 and odds[picks[rank - 1]] < odds[option]:
                picks[rank] = picks[rank - 1]
                rank -= 1
            picks[rank] = option
            count = min(count + 1, wanted)
        self.pick_count = count
        self.next_pick = 0
