"""The meaning of flat tables, straight from docs/contributing/flat-model.md, and brute force."""

import operator
from itertools import combinations, pairwise, product

from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED

RELATIONS = {AT_MOST: operator.le, EQUAL: operator.eq, NOT_EQUAL: operator.ne}
DATA = {"offsets", "values", "strength", "ignored", "strict", "rows", "sizes"}
DATA |= {"transitions", "start", "accepting", "table", "columns"}
DATA |= {"opens", "closes", "pauses", "waits", "kinds", "first"}
DATA |= {"changes", "least", "most"}
LITERALS = {"literals", "present"}


def shifted(variables, offsets):
    return [value + offset for value, offset in zip(variables, offsets, strict=True)]


def distinct(values):
    return len(set(values)) == len(values)


def in_table(variables, rows):
    return any(
        all(cell in (None, value) for cell, value in zip(row, variables, strict=True))
        for row in rows
    )


def regular(variables, transitions, start, accepting):
    following = {(state, value): target for state, value, target in transitions}
    state = start
    for value in variables:
        state = following.get((state, value))
    return state in accepting


def one_tour(successors, nodes):
    node, visited = nodes[0], []
    for _ in nodes:
        node = successors[node]
        visited.append(node)
    return sorted(visited) == nodes


def subcircuit(successors):
    nodes = [node for node, successor in enumerate(successors) if successor != node]
    return not nodes or one_tour(successors, nodes)


def cumulative(starts, durations, demands, capacity, present):
    tasks = list(zip(starts, durations, demands, present, strict=True))
    return all(
        sum(use for start, length, use, on in tasks if on and start <= time < start + length)
        <= capacity
        for time in starts
    )


def no_overlap_2d(xs, ys, widths, heights):
    boxes = [
        set(product(range(x, x + width), range(y, y + height)))
        for x, y, width, height in zip(xs, ys, widths, heights, strict=True)
    ]
    return all(first.isdisjoint(second) for first, second in combinations(boxes, 2))


def open_times(opens, closes):
    return [time for period in zip(opens, closes, strict=True) for time in range(*period)]


def calendar(starts, ends, works, present, opens, closes, pauses, waits):
    def fits(start, end, work):
        if work == 0:
            return start == end
        worked = [time for time in open_times(opens, closes) if start <= time < end]
        is_exact = len(worked) == work and worked[0] == start and (waits or worked[-1] == end - 1)
        return is_exact and (pauses or end - start == work)

    return all(fits(*task) for *task, on in zip(starts, ends, works, present, strict=True) if on)


def setup_times(starts, durations, present, kinds, table):
    tasks = zip(starts, durations, kinds, present, strict=True)
    order = sorted(
        (start, start + time, k) for start, time, k, on in tasks if on and time and k >= 0
    )
    return cumulative(starts, durations, [1] * len(starts), 1, present) and all(
        end + table[old][new] <= start for (_, end, old), (start, _, new) in pairwise(order)
    )


def changeovers(starts, results, present, kinds, table, first, backward):
    tasks = zip(starts, kinds, results, present, strict=True)
    order = sorted((task for *task, on in tasks if on), reverse=backward)
    wanted = [table[old[1]][new[1] % len(table[0])] for old, new in pairwise(order)]
    found = [task[2] for task in order]
    return distinct([task[0] for task in order]) and found == [first, *wanted][: len(order)]


def reservoir(times, changes, present, least, most):
    events = list(zip(times, changes, present, strict=True))
    levels = [sum(change for at, change, on in events if on and at <= time) for time in times]
    return all(least <= level <= most for level in levels)


MEANINGS = {
    "product": lambda left, right, result: result == left * right,
    "quotient": lambda dividend, divisor, result: result == dividend // divisor,
    "remainder": lambda dividend, divisor, result: result == dividend % divisor,
    "absolute": lambda operand, result: result == abs(operand),
    "maximum": lambda variables, offsets, result: result == max(shifted(variables, offsets)),
    "minimum": lambda variables, offsets, result: result == min(shifted(variables, offsets)),
    "element": lambda index, variables, result: result == variables[index],
    "lookup": lambda index, values, result: result == values[index],
    "all_different": lambda variables, offsets, strength: distinct(shifted(variables, offsets)),
    "all_different_except": lambda variables, ignored: distinct(
        [value for value in variables if value not in ignored]
    ),
    "parity": lambda literals: sum(literals) % 2 == 1,
    "cardinality": lambda variables, values, counts: counts == list(map(variables.count, values)),
    "lex": lambda left, right, strict: left < right if strict else left <= right,
    "inverse": lambda forward, backward: all(backward[j] == i for i, j in enumerate(forward)),
    "table": in_table,
    "forbidden_table": lambda variables, rows: not in_table(variables, rows),
    "regular": regular,
    "circuit": lambda successors: one_tour(successors, list(range(len(successors)))),
    "subcircuit": subcircuit,
    "no_overlap": lambda starts, durations, present: cumulative(
        starts, durations, [1] * len(starts), 1, present
    ),
    "cumulative": cumulative,
    "setup_times": setup_times,
    "changeovers": changeovers,
    "calendar": calendar,
    "working_time": lambda time, opens, closes, result: (
        result == sum(each < time for each in open_times(opens, closes))
    ),
    "reservoir": reservoir,
    "no_overlap_2d": no_overlap_2d,
    "bin_packing": lambda bins, sizes, loads: all(
        load == sum(size for size, place in zip(sizes, bins, strict=True) if place == number)
        for number, load in enumerate(loads)
    ),
}
ONLY_NATIVE = {
    "elements": lambda variables, indices, results: [variables[i] for i in indices] == results,
    "lookups": lambda table, rows, columns, indices, results: (
        [table[row, columns[i]] for row, i in zip(rows, indices, strict=True)] == results
    ),
}


def truth(literal, values):
    return values[literal] if literal >= 0 else 1 - values[~literal]


def row_holds(row, values):
    def value_of(name, argument):
        if name in DATA or isinstance(argument, bool):
            return argument
        if name in LITERALS:
            return [truth(literal, values) for literal in argument]
        return values[argument] if isinstance(argument, int) else [values[v] for v in argument]

    arguments = {name: value_of(name, argument) for name, argument in row.arguments.items()}
    return (MEANINGS.get(row.kind) or ONLY_NATIVE[row.kind])(**arguments)


def holds(flat, values):
    """Whether `values`, one for each flat variable, satisfy every row."""
    linears, clauses = flat.linears, flat.clauses
    for row, guard in enumerate(linears.guards):
        terms = range(linears.starts[row], linears.starts[row + 1])
        total = sum(linears.coefficients[t] * values[linears.variables[t]] for t in terms)
        active = guard == UNGUARDED or truth(guard, values)
        if active and not RELATIONS[linears.relations[row]](total, linears.bounds[row]):
            return False
    for row in range(len(clauses.sources)):
        literals = clauses.literals[clauses.starts[row] : clauses.starts[row + 1]]
        if not any(truth(literal, values) for literal in literals):
            return False
    return all(row_holds(row, values) for row in flat.rows)


def domains(flat):
    return [
        flat.values.get(variable) or range(low, high + 1)
        for variable, (low, high) in enumerate(zip(flat.lower, flat.upper, strict=True))
    ]


def brute_force(flat):
    """Every solution, as a tuple over all variables, auxiliaries included."""
    return [values for values in product(*domains(flat)) if holds(flat, values)]


def cost(flat, values):
    terms = zip(flat.objective.coefficients, flat.objective.variables, strict=True)
    return sum(coefficient * values[variable] for coefficient, variable in terms)
