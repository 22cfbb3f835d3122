"""Random expressions as plain tuples, with their meaning written apart from the library."""

import operator
from itertools import combinations

import unanim as cp

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
CONNECTIVES = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
OPERATORS = {**ARITHMETIC, **COMPARISONS, **CONNECTIVES, "**": operator.pow}
OPERATORS |= {"abs": abs, "neg": operator.neg, "~": operator.invert}


def _circuit(successors):
    node, walk = 0, []
    for _ in successors:
        if not 0 <= node < len(successors):
            return False
        node = successors[node]
        walk.append(node)
    return sorted(walk) == list(range(len(successors))) and node == 0


def _cumulative(starts, durations, demands, capacity):
    tasks = list(zip(starts, durations, demands, strict=True))
    return min([*durations, *demands, capacity]) >= 0 and all(
        sum(use for start, length, use in tasks if start <= time < start + length) <= capacity
        for time in starts
    )


FUNCTIONS = {
    **ARITHMETIC,
    "//": lambda a, b: a // b if b else None,
    "%": lambda a, b: a % b if b else None,
    "**": lambda a, b: a**b if b >= 0 else None,
    "abs": abs,
    "neg": operator.neg,
    "sum": sum,
    "min": min,
    "max": max,
    "count": lambda items, value: items.count(value),
    "element": lambda items, index: items[index] if 0 <= index < len(items) else None,
}
PREDICATES = {
    **COMPARISONS,
    **CONNECTIVES,
    "~": operator.not_,
    "all": all,
    "any": any,
    "implies": operator.le,
    "all_different": lambda items: all(a != b for a, b in combinations(items, 2)),
    "table": lambda items, rows: items in rows,
    "circuit": _circuit,
    "inverse": lambda forward, backward: (
        sorted(forward) == list(range(len(forward)))
        and [forward.index(k) for k in range(len(forward))] == backward
    ),
    "lex_less": operator.lt,
    "no_overlap": lambda starts, durations: _cumulative(starts, durations, [1] * len(starts), 1),
    "cumulative": _cumulative,
}


def value(tree, assignment):
    """None if undefined."""
    if isinstance(tree, list):
        items = [value(item, assignment) for item in tree]
        return None if None in items else items
    if not isinstance(tree, tuple):
        return tree
    name, *parts = tree
    if name == "variable":
        return assignment[parts[0]]
    if name == "if_then_else":
        return value(parts[1] if value(parts[0], assignment) else parts[2], assignment)
    arguments = value(parts, assignment)
    if name in PREDICATES:
        return arguments is not None and bool(PREDICATES[name](*arguments))
    return None if arguments is None else FUNCTIONS[name](*arguments)


def expression(tree, variables, built):
    """`built` remembers trees by identity, so that a repeated tree is one shared expression."""
    if isinstance(tree, list):
        return [expression(item, variables, built) for item in tree]
    if not isinstance(tree, tuple):
        return tree
    name, *parts = tree
    if name == "variable":
        return variables[parts[0]]
    if id(tree) not in built:
        arguments = expression(parts, variables, built)
        if name in OPERATORS and not any(isinstance(item, cp.Expr) for item in arguments):
            arguments[0] = cp.constant(arguments[0])
        built[id(tree)] = (OPERATORS.get(name) or getattr(cp, name))(*arguments)
    return built[id(tree)]


class Trees:
    """Draws trees over three integer variables (0 to 2) and two Boolean ones (3 and 4)."""

    def __init__(self, random):
        self.random = random
        self.drawn = {"integer": [], "boolean": []}
        self.domains = [self._domain() for _ in range(3)] + [[0, 1], [0, 1]]

    def _domain(self):
        if self.random.random() < 0.3:
            return sorted(self.random.sample(range(-4, 6), self.random.randint(1, 4)))
        low = self.random.randint(-3, 1)
        return list(range(low, low + self.random.randint(2, 5)))

    def _draw(self, sort, makers):
        drawn = self.drawn[sort]
        if not drawn or self.random.random() > 0.15:
            drawn.append(self.random.choice(makers)())
            return drawn[-1]
        return self.random.choice(drawn)

    def variable(self):
        return ("variable", self.random.randrange(3))

    def integer(self, depth):
        random = self.random
        if depth <= 0 or random.random() < 0.25:
            return self.variable() if random.random() < 0.7 else random.randint(-2, 3)

        def one():
            return self.integer(depth - 1)

        def some(least=0):
            return [one() for _ in range(random.randint(least, 3))]

        def index():
            return random.choice([self.variable(), ("+", self.variable(), one())])

        return self._draw(
            "integer",
            [
                *[lambda: (random.choice(list(ARITHMETIC)), one(), one())] * 5,
                lambda: ("**", self.integer(0), self.integer(0)),
                lambda: (random.choice(["abs", "neg"]), one()),
                lambda: (random.choice(["sum", "min", "max"]), some(1)),
                lambda: ("count", some(), one()),
                lambda: ("element", some(), index()),
                lambda: ("element", [random.randint(-2, 3) for _ in range(3)], index()),
                lambda: ("if_then_else", self.boolean(depth - 1), one(), one()),
                lambda: self.boolean(depth - 1),
            ],
        )

    def boolean(self, depth):
        random = self.random
        if depth <= 0:
            unary = (random.choice(list(COMPARISONS)), self.variable(), random.randint(-1, 2))
            return random.choice([*[("variable", 3), ("variable", 4), unary] * 3, True, False])
        length = random.randint(0, 3)

        def one():
            return self.boolean(depth - random.randint(1, 2))

        def number():
            return self.integer(depth - 1)

        def some(count=length):
            return [self.integer(depth - 2) for _ in range(count)]

        def scaled():
            return ("*", random.choice([-3, -2, 2, 3]), number())

        def leaf():
            return self.integer(0)

        def function():
            return random.choice([("abs", number()), ("min", some(2)), ("max", some(2))])

        def rows():
            return [[random.randint(-1, 2) for _ in range(length)] for _ in range(length * 3)]

        globals_ = [
            lambda: ("all_different", some()),
            lambda: ("table", some(), rows()),
            lambda: ("circuit", some()),
            lambda: ("inverse", some(), some()),
            lambda: ("lex_less", some(), some(random.choice([length, 2]))),
            lambda: ("no_overlap", some(), some()),
            lambda: ("cumulative", some(), some(), some(), number()),
        ]
        return self._draw(
            "boolean",
            [
                *[lambda: (random.choice(list(COMPARISONS)), number(), number())] * 5,
                *[lambda: (random.choice([*CONNECTIVES, "==", "implies"]), one(), one())] * 3,
                *[lambda: random.choice(globals_)()] * 2,
                lambda: ("==", self.variable(), number()),
                lambda: (random.choice(list(COMPARISONS)), *random.sample([function(), leaf()], 2)),
                lambda: (random.choice(list(COMPARISONS)), scaled(), random.randint(-5, 5)),
                lambda: ("~", one()),
                lambda: (random.choice(["all", "any"]), [one() for _ in range(length)]),
                lambda: ("if_then_else", one(), one(), one()),
            ],
        )
