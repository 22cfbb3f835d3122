"""Seeded small problems that each invite some reductions, and brute force over a problem."""

from itertools import combinations, permutations
from random import Random
from types import SimpleNamespace

from tests.backends.flat_cases import KINDS, random_case
from tests.backends.flat_oracle import RELATIONS, row_holds, truth
from unanim.backends.native import problem_of
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.linear import linear_of


def brute_force(problem):
    """Every solution. A constraint is tested as soon as its last variable has a value."""

    def holds(constraint, values):
        if isinstance(constraint, list):
            return any(truth(literal, values) for literal in constraint)
        if not isinstance(constraint, Linear):
            row = SimpleNamespace(kind=constraint.kind, arguments=constraint.arguments())
            return row_holds(row, values)
        total = sum(weight * values[variable] for variable, weight in constraint.terms())
        is_off = constraint.guard != UNGUARDED and not truth(constraint.guard, values)
        return is_off or RELATIONS[constraint.relation](total, constraint.bound)

    due = [[] for _ in problem.lower]
    for each in problem.clauses + problem.linears + problem.rows:
        scope = [max(item, ~item) for item in each] if isinstance(each, list) else each.scope()
        due[max(scope, default=0)].append(each)
    solutions = [()]
    for variable, constraints in enumerate(due):
        longer = [(*start, value) for start in solutions for value in problem.domain(variable)]
        solutions = [values for values in longer if all(holds(c, values) for c in constraints)]
    return solutions


class Maker(Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.problem = Problem([], [])

    def variables(self, low, high, count):
        problem = self.problem
        problem.lower += [low] * count
        problem.upper += [high] * count
        problem.declared = len(problem.lower)
        return list(range(problem.declared - count, problem.declared))

    def add(self, terms, relation, bound, guard=UNGUARDED):
        row = linear_of(list(terms), relation, bound, guard)
        if row.variables:
            self.problem.linears.append(row)

    def test(self, terms, relation, bound, is_exact=True):
        """A new literal that implies the row and, if it is exact, is implied by it."""
        literal = self.literal(*self.variables(0, 1, 1))
        self.add(terms, relation, bound, literal)
        if is_exact and relation == AT_MOST:
            self.add([(each, -weight) for each, weight in terms], AT_MOST, ~bound, ~literal)
        elif is_exact:
            self.add(terms, EQUAL + NOT_EQUAL - relation, bound, ~literal)
        return literal

    def literal(self, *variables):
        return self.choice(variables) ^ -self.randrange(2)

    def terms(self, variables, weights=(-3, -1, -1, 1, 1, 2)):
        chosen = self.sample(variables, self.randint(1, min(len(variables), 3)))
        return [(variable, self.choice(weights)) for variable in chosen]

    def minimise(self, variables, weights=(-2, -1, 1, 1, 3)):
        """Directly, or through a total whose domain may bind."""
        terms = [(variable, self.choice(weights)) for variable in variables]
        if self.random() < 0.5:
            self.problem.objective = dict(terms)
        elif self.random() < 0.8:
            least, greatest = self.problem.sum_range(variables, [term[1] for term in terms])
            low = least + self.choice([0, 0, 2])
            (total,) = self.variables(low, max(low, greatest - self.choice([0, 2])), 1)
            self.add([*terms, (total, -1)], EQUAL, 0)
            self.problem.objective = {total: self.choice([1, 1, -1])}


def any_row(make):
    make.problem = problem_of(random_case(make.choice(KINDS), make.randrange(10**6)))


def sums(make):
    integers, booleans = make.variables(make.randint(-2, 0), 2, 2), make.variables(0, 1, 3)
    if make.random() < 0.3:
        make.problem.values[0] = [make.problem.lower[0], 2]
    terms = []
    for _ in range(make.randint(2, 4)):
        if not terms or make.random() < 0.4:
            terms = make.terms(make.choice([booleans, integers + booleans]), [-7, -1, -1, 1, 1, 2])
        factor = make.choice([1, 1, -1, 2])
        row = [(variable, factor * weight) for variable, weight in terms]
        guard = make.choice([UNGUARDED, make.literal(*booleans)])
        make.add(row, make.choice([AT_MOST, AT_MOST, EQUAL, NOT_EQUAL]), make.randint(-1, 2), guard)
    make.minimise(make.sample(integers + booleans, 3))


def conditions(make):
    integers = make.variables(0, 2, 3)
    row = make.terms(integers), make.randrange(3), make.randint(0, 2)
    literals = [make.test(*row), make.test(*row)]
    for _ in range(3):
        pair = list(zip(make.sample(integers, 2), [1, -1], strict=True))
        literals.append(make.test(pair, NOT_EQUAL, make.choice([0, 0, 1]), make.random() < 0.4))
    for _ in range(make.randint(1, 3)):
        chosen = make.sample(literals, make.randint(2, 3))
        make.problem.clauses.append([~each if make.random() < 0.15 else each for each in chosen])
    make.minimise([0, 1, make.choice([2, 7])])


def disjunctions(make):
    starts = make.variables(0, 3, 3)
    for first, second in make.sample(list(combinations(starts, 2)), 2):
        (order,), big = make.variables(0, 1, 1), make.choice([3, 5, 100])
        make.add([(first, 1), (second, -1), (order, big)], AT_MOST, big - make.randint(1, 2))
        make.add([(second, 1), (first, -1), (order, -big)], AT_MOST, -make.randint(1, 2))
    make.minimise(starts)


def sets(make):
    chosen = make.variables(0, 1, 7)
    for _ in range(make.randint(2, 4)):
        members = [(each, 1) for each in make.sample(chosen, make.randint(2, 4))]
        sign, relation = make.choice([(-1, AT_MOST), (-1, AT_MOST), (1, AT_MOST), (1, EQUAL)])
        make.add([(each, sign * make.choice([1, 1, 1, 2])) for each, _ in members], relation, sign)
    make.minimise(chosen, make.choice([[1, 2, 3], [-1, -2], [-1, 2]]))


def cliques(make):
    literals = [make.literal(each) for each in make.variables(0, 1, 6)]
    pairs = [pair for pair in combinations(literals, 2) if make.random() < 0.6]
    make.problem.clauses = [[~first, ~second] for first, second in pairs]
    make.problem.clauses.append(make.sample(literals, 3))
    make.add([(each, 1) for each in make.sample(literals, 3)], make.choice([AT_MOST, EQUAL]), 1)
    make.minimise(list(range(6)))


def functions(make):
    operands = make.variables(0, 1, 2) + make.variables(make.randint(-1, 2), 2, 2)
    row = None
    for _ in range(2):
        (result,) = make.variables(-1, make.choice([1, 4]), 1)
        items = make.choices(operands, k=2)
        offsets = make.choice([[0, 0], [0, 2], [-1, 0]])
        drawn = make.choice(
            [
                ("product", {"left": items[0], "right": items[1]}),
                ("absolute", {"operand": items[0]}),
                ("maximum", {"variables": items, "offsets": offsets}),
                ("minimum", {"variables": items, "offsets": offsets}),
                ("element", {"index": 0, "variables": items}),
                ("lookup", {"index": 0, "values": offsets}),
            ]
        )
        row = row if row and make.random() < 0.3 else drawn
        make.problem.add(row[0], **row[1], result=result)
    make.minimise(make.sample(range(6), 3))


def totals(make):
    low = make.randint(0, 1)
    members = make.variables(low, low + 3 + (make.random() < 0.1), 4)
    offsets = make.choice([[0] * 4, [0] * 4, [2] * 4])
    make.problem.add("all_different", variables=members, offsets=offsets, strength="auto")
    table, is_square = make.choices(range(5), k=6), make.random() < 0.5
    results = make.variables(0, 16 if is_square else 4, 4)
    for member, result in zip(members, results, strict=True):
        if is_square:
            make.problem.add("product", left=member, right=member, result=result)
        else:
            make.problem.add("lookup", index=member, values=table, result=result)
    terms = zip(make.choice([members, results]), [1, 1, -1, make.choice([0, -1])], strict=True)
    make.add(terms, make.choice([AT_MOST, EQUAL]), make.randint(0, 2))


def indices(make):
    items = make.variables(0, 3, 3)
    make.problem.add("all_different", variables=items, offsets=[0] * 3, strength="auto")
    listed = make.choice([items, items, [*items[:2], items[0]]])
    results = make.variables(1, make.randint(1, 2), 2)
    for index in make.variables(0, 2, 2):
        make.problem.add("element", index=index, variables=listed, result=make.choice(results))
    make.minimise([0, 5, 6])


def tangles(make):
    """Two members of an all-different, joined by short rows on variables of their own."""
    ends = make.variables(0, 5, 2)
    make.problem.add("all_different", variables=ends, offsets=[0, 0], strength="auto")
    (step,), (length,) = make.variables(-3, 3, 1), make.variables(0, 3, 1)
    if make.random() < 0.3:
        make.problem.values[step] = [-3, -1, 2, 3]
    make.add([(0, 1), (1, -1), (step, 1)], make.choice([EQUAL, EQUAL, AT_MOST]), 0)
    make.problem.add("absolute", operand=step, result=length)
    tests = [make.test(make.terms([0, step, length]), EQUAL, make.randint(0, 3)) for _ in range(2)]
    make.problem.clauses.append(tests)
    make.minimise(ends)


def names(make):
    """Values that are interchangeable, but for a row or two."""
    problem = make.problem
    members = make.variables(0, 2, 4)
    for first, second in combinations(members, 2):
        if make.random() < 0.3:
            make.add([(first, 1), (second, -1)], NOT_EQUAL, 0)
    kind = make.randrange(7)
    tallies = make.variables(0, 3, 3) if kind < 3 else []
    if kind == 0:
        problem.add("bin_packing", bins=members, sizes=make.choices([1, 2], k=4), loads=tallies)
    elif kind == 1:
        problem.add("cardinality", variables=members, values=[0, 1, 2], counts=tallies)
    elif kind == 2:
        problem.add("element", index=0, variables=tallies, result=make.choice([1, 4]))
    elif kind == 3:
        problem.clauses.append([make.test([(0, 1)], EQUAL, value) for value in range(2)])
    elif kind == 4:
        rows = [list(row) for row in permutations(range(3), 2) if make.random() < 0.8]
        problem.add(
            make.choice(["table", "forbidden_table"]), variables=[0, 3], rows=rows or [[0, 0]]
        )
    elif kind == 5:
        problem.add("lookup", index=0, values=make.choices(range(3), k=3), result=1)
    else:
        fixed = make.variables(1, 1, 1)
        problem.add("all_different", variables=[0, 1, *fixed], offsets=[0] * 3, strength="auto")
    if tallies and make.random() < 0.5:
        problem.objective = {each: make.choice([1, 1, 1, -1]) for each in tallies}


def matrix(make):
    """Rows that are interchangeable, and often columns too."""
    height, width, top = make.choice([(3, 3, 1), (2, 4, 1), (3, 2, 2), (2, 2, 3)])
    rows = [make.variables(0, top, width) for _ in range(height)]
    weights = make.choices([1, 1, 2], k=width)
    relation, bound = make.randrange(3), make.randint(1, 3)
    kind = make.choice(["", "", "no_overlap", "parity", "maximum"])
    lengths = make.variables(1, 1, 1) * height
    for row in rows:
        make.add(zip(row, weights, strict=True), relation, bound + (make.random() < 0.1))
    for column in map(list, zip(*rows, strict=True)):
        if kind == "no_overlap":
            make.problem.add(kind, starts=column, durations=lengths, present=lengths)
        elif kind == "parity" and top == 1:
            make.problem.add(kind, literals=column)
        elif kind == "maximum":
            make.problem.add(kind, variables=column, offsets=[0] * height, result=lengths[0])
        else:
            make.add([(each, 1) for each in column], EQUAL, top)
    if make.random() < 0.5:
        make.problem.objective = {row[0]: make.choice([1, 1, 1, 1, -1]) for row in rows}


def comparisons(make):
    members = make.variables(-1, 2, 2) + make.variables(0, 3, 1)
    make.problem.values[members[2]] = [0, 2, 3]
    others = make.variables(0, 1, 1) + make.variables(2, 2, 1)
    tests = []
    for relation in EQUAL, make.choice([EQUAL, NOT_EQUAL, NOT_EQUAL, AT_MOST]):
        first, second = make.choice(members), make.choice(members + others)
        terms = [(first, 1), (second, -1)]
        tests.append(make.test(terms, relation, make.choice([0, 0, 1]), make.random() < 0.5))
    tests.append(
        make.test([(make.choice(members), make.choice([1, -1]))], EQUAL, make.randrange(3))
    )
    make.problem.clauses.append([tests[0], make.literal(*tests[1:])])
    group = make.choices(members + others, k=make.randint(2, 4))
    offsets = make.choices([0, 0, 0, 1], k=len(group))
    make.problem.add("all_different", variables=group, offsets=offsets, strength="auto")
    make.minimise([max(test, ~test) for test in tests])


SHAPES = [any_row, sums, conditions, disjunctions, sets, cliques, functions, totals, indices]
SHAPES += [tangles, names, matrix, comparisons]


def case(shape, seed):
    make = Maker(seed)
    shape(make)
    return make.problem
