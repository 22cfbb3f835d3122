"""Small random CPMpy models with every global, and their solutions by CPMpy's own evaluation."""

from itertools import product

import cpmpy
import numpy as np
from cpmpy.expressions import globalconstraints as constraints
from cpmpy.expressions import globalfunctions as functions
from cpmpy.expressions.core import Operator
from cpmpy.expressions.utils import argval
from cpmpy.transformations.get_variables import get_variables_model


class Draw:
    def __init__(self, random):
        self.random = random
        lows = [random.choice([-2, -1, 0, 0]) for _ in range(3)]
        self.integers = [cpmpy.intvar(low, low + 3, name=f"x{k}") for k, low in enumerate(lows)]
        self.flag = cpmpy.boolvar(name="b")

    def number(self, low=-1, high=2):
        return self.random.randint(low, high)

    def numbers(self, count):
        return [self.number() for _ in range(count)]

    def variable(self):
        return self.random.choice(self.integers)

    def expression(self):
        """Now and then a partial function."""
        match self.number(0, 11):
            case 0:
                return self.variable() // self.variable()
            case 1:
                return cpmpy.Element([1, 0, self.variable()], self.variable())
            case 2:
                return self.variable() + self.number()
        return self.variable()

    def term(self):
        return self.expression() if self.number(0, 3) else self.number()

    def terms(self, count=3):
        return [self.expression(), *(self.term() for _ in range(count - 1))]

    def boolean(self):
        return self.random.choice([self.flag, ~self.flag, self.expression() <= self.term()])

    def booleans(self, count=2):
        return [self.boolean() for _ in range(count)]

    def rows(self, *wild):
        return [[self.random.choice([-1, 0, 1, *wild]) for _ in range(2)] for _ in range(4)]

    def tasks(self):
        ends = self.random.choice([None, self.terms(2)])
        return self.terms(2), [self.term(), self.number(0, 2)], ends

    def moves(self):
        return [(self.number(0, 1), self.number(), self.number(0, 1)) for _ in range(6)]

    def regular(self):
        moves = self.moves()
        return cpmpy.Regular([self.expression(), self.variable()], moves, moves[0][0], [1])

    def mdd(self):
        layers = [("r", "a"), ("r", "b"), ("r", "b"), ("a", "t"), ("b", "t"), ("b", "t")]
        arcs = [(node, self.number(), to) for node, to in layers]
        return cpmpy.MDD([self.expression(), self.variable()], arcs)


def _events(d):
    return d.terms(), d.numbers(3), d.number(-1, 0), d.number(0, 2)


CONSTRAINTS = {
    "AllDifferent": lambda d: [d.terms()],
    "AllDifferentExcept0": lambda d: [d.terms()],
    "AllDifferentExceptN": lambda d: [d.terms(), d.random.choice([1, d.numbers(2)])],
    "AllEqual": lambda d: [d.terms()],
    "AllEqualExceptN": lambda d: [d.terms(), d.random.choice([1, d.numbers(2)])],
    "Circuit": lambda d: [d.terms(d.number(2, 3))],
    "Inverse": lambda d: [d.terms(2), d.terms(2)],
    "Table": lambda d: [d.terms(2), d.rows()],
    "ShortTable": lambda d: [d.terms(2), d.rows("*")],
    "NegativeTable": lambda d: [d.terms(2), d.rows()],
    "IfThenElse": lambda d: d.booleans(3),
    "InDomain": lambda d: [d.expression(), d.numbers(2)],
    "Xor": lambda d: [d.booleans(d.number(1, 3))],
    "Cumulative": lambda d: [*d.tasks(), d.terms(2), d.term()],
    "CumulativeOptional": lambda d: [*d.tasks(), d.terms(2), d.flag + 1, d.booleans()],
    "NoOverlap": lambda d: d.tasks(),
    "NoOverlapOptional": lambda d: [*d.tasks(), d.booleans()],
    "Reservoir": _events,
    "ReservoirOptional": lambda d: [*_events(d), d.booleans(3)],
    "Precedence": lambda d: [d.terms(), d.numbers(d.number(2, 3))],
    "GlobalCardinalityCount": lambda d: [d.terms(), d.numbers(2), d.terms(2), d.number() > 0],
    "Increasing": lambda d: [d.terms()],
    "Decreasing": lambda d: [d.terms()],
    "IncreasingStrict": lambda d: [d.terms()],
    "DecreasingStrict": lambda d: [d.terms()],
    "LexLess": lambda d: [d.terms(2), d.terms(2)],
    "LexLessEq": lambda d: [d.terms(2), d.terms(2)],
    "LexChainLess": lambda d: [[d.terms(2) for _ in range(3)]],
    "LexChainLessEq": lambda d: [[d.terms(2) for _ in range(3)]],
}
FUNCTIONS = {
    "Minimum": lambda d: [d.terms()],
    "Maximum": lambda d: [[*d.terms(), d.boolean()]],
    "Abs": lambda d: [d.expression()],
    "Multiplication": lambda d: [d.term(), d.random.choice([d.expression(), ~d.flag])],
    "Division": lambda d: [3 * d.term() + 1, d.expression()],
    "Modulo": lambda d: [3 * d.expression() + 1, d.random.choice([d.expression(), -2, 3])],
    "Power": lambda d: [d.expression(), d.number(0, 3)],
    "Element": lambda d: [d.random.choice([d.terms(), d.booleans(), [2, 0]]), d.expression()],
    "NDElement": lambda d: [np.array([d.terms(2), d.terms(2)]), [d.expression(), d.variable()]],
    "Count": lambda d: [d.terms(), d.term()],
    "Among": lambda d: [d.terms(), d.numbers(2)],
    "NValue": lambda d: [d.terms()],
    "NValueExcept": lambda d: [d.terms(), d.number()],
}
OTHERS = {
    "Regular": Draw.regular,
    "MDD": Draw.mdd,
    "sum": lambda d: Operator("sum", [*d.terms(), d.boolean()]) == -d.expression(),
    "wsum": lambda d: Operator("wsum", [d.numbers(3), d.terms()]) != d.term(),
    "sub": lambda d: Operator("sub", d.terms(2)) > d.term(),
    "and": lambda d: Operator("and", [*d.booleans(), cpmpy.BoolVal(d.number() > -1)]),
    "or": lambda d: Operator("or", [*d.booleans(), d.number() > 1]),
    "->": lambda d: Operator("->", d.booleans()),
}
KINDS = [*CONSTRAINTS, *FUNCTIONS, *OTHERS]


def random_model(random, kind):
    """The constraint of that kind is posted, negated or nested."""
    draw = Draw(random)
    if kind in CONSTRAINTS:
        constraint = getattr(constraints, kind)(*CONSTRAINTS[kind](draw))
    elif kind in FUNCTIONS:
        value = getattr(functions, kind)(*FUNCTIONS[kind](draw))
        constraint = random.choice([value == draw.term(), value < draw.term()])
    else:
        constraint = OTHERS[kind](draw)
    negated = Operator("not", [constraint])
    nested = [draw.flag == constraint, constraint | draw.boolean(), constraint + draw.term() == 1]
    return cpmpy.Model(random.choice([constraint, constraint, negated, random.choice(nested)]))


def evaluated(model):
    """The variables, and each assignment to them that CPMpy says is a solution."""
    variables, found = get_variables_model(model), set()
    for values in product(*(range(v.lb, v.ub + 1) for v in variables)):
        for variable, value in zip(variables, values, strict=True):
            variable._value = bool(value) if variable.is_bool() else value
        if all(map(argval, model.constraints)):
            found.add(values)
    return variables, found
