"""The moves that choices of machine and set-up times add to tabu search. Each returns its work."""

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.population.moves import Candidates
from unanim.native.specialists.scheduling.population.sequences import Sequences, Side


def consider_modes(sequences: Sequences, candidates: Candidates, task: i64) -> i64:
    """The best place for the task in each other mode (Mastrolilli and Gambardella 2000).

    It goes after all tasks that may lead to it, and before all that may follow from it.
    """
    modes = sequences.modes
    heads = sequences.heads
    ends = heads.ends
    tails = sequences.tails.ends
    following = sequences.tails.previous
    setups = modes.setups
    rows = modes.node_rows
    columns = modes.node_columns
    nothing = sequences.size
    ready = heads.ready[task]
    remaining = sequences.tails.ready[task]
    work: i64 = 0
    for mode in range(modes.firsts[task], modes.firsts[task + 1]):
        if mode == modes.current[task] or not modes.allows(mode):
            continue
        release = max(ready, modes.releases[mode])
        row = modes.rows[mode]
        column = modes.columns[mode]
        least: i64 = -NEVER
        best = nothing
        earlier = nothing
        later = nothing if modes.machines[mode] == NONE else sequences.leaders[modes.machines[mode]]
        while True:
            work += 3
            if later == task:
                later = following[later]
            if ends[later] > ready or tails[later] <= remaining:
                work += 4
                start = max(release, ends[earlier] + setups[rows[earlier] + column])
                estimate = start + max(remaining, tails[later] + setups[row + columns[later]])
                if estimate < least:
                    least = estimate
                    best = earlier
                if later == nothing or (ends[later] > ready and tails[later] <= remaining):
                    break
            earlier = later
            later = following[later]
        is_tabu = candidates.modes_until[mode] > candidates.iteration
        candidates.add(heads, task, best, mode, least + modes.durations[mode], is_tabu)
        work += 10
    return work


def consider_shifts(side: Side, other: Side, candidates: Candidates, task: i64, reach: i64) -> i64:
    """The task after each of the next `reach` ones; set-ups make inner moves pay as well."""
    after = other.previous
    durations = side.durations
    last = side.previous[task]
    time = side.ends[last]
    longest: i64 = NEVER
    is_tabu = False
    past = task
    for jump in range(reach):
        past = after[past]
        if side.may_lead(other, task, past):
            return 12 * jump + 4
        time = max(time + side.setup(last, past), side.ready[past]) + durations[past]
        last = past
        longest = max(longest, time + other.ready[past])
        is_tabu = is_tabu or candidates.forbids_order(side, past, task)
        end = max(time + side.setup(past, task), side.ready[task]) + durations[task]
        rest = max(other.ready[task], other.ends[after[past]] + side.setup(task, after[past]))
        candidates.add(side, task, past, NONE, max(longest, end + rest), is_tabu)
    return 12 * reach
