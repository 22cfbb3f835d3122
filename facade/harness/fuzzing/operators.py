"""Samplers of arithmetic, logic and array operations."""

import operator
from typing import Any

import numpy as np

import unanim as cp
from unanim.harness.fuzzing.draw import Draw, constraint, function


@function
def linear(draw: Draw) -> cp.Expr:
    terms = draw.integers(draw.length(4))
    largest = draw.random.choice([1, 3, 3, 9, 100_000])
    weights = draw.constants(len(terms), -largest, largest)
    if terms and draw.flip():
        total: cp.Expr = cp.array(terms) @ np.array(weights)
    else:
        total = cp.sum([weight * term for weight, term in zip(weights, terms, strict=True)])
    return total + draw.constant(-3, 3)


@function
def difference(draw: Draw) -> cp.Expr:
    left, right = draw.integers(2)
    return draw.random.choice([left - right, left + right, -left, draw.constant(-3, 3) - left])


@function
def product(draw: Draw) -> cp.Expr:
    left, right = draw.integers(2, -3, 3)
    return left * right


@function
def quotient(draw: Draw) -> cp.Expr:
    return draw.integer(-7, 7) // draw.integer(-3, 3)


@function
def remainder(draw: Draw) -> cp.Expr:
    return draw.integer(-7, 7) % draw.integer(-3, 4)


@function
def power(draw: Draw) -> cp.Expr:
    base = draw.integer(-2, 3)
    exponent = draw.integer(-1, 3)
    return base ** (exponent if exponent.upper <= 5 else draw.constant(0, 3))


@function
def absolute(draw: Draw) -> cp.Expr:
    return abs(draw.integer(-4, 4))


@function
def if_then_else(draw: Draw) -> cp.Expr:
    return cp.if_then_else(draw.boolean(), draw.integer(), draw.integer())


@function
def boolean_sum(draw: Draw) -> cp.Expr:
    return cp.sum(draw.booleans(draw.length(5)))


@function
def array_reduction(draw: Draw) -> cp.Expr:
    grid = _grid(draw) * np.array(draw.constants(2, -2, 2))
    reductions: list[Any] = [grid.sum, grid.min, grid.max]
    lines = draw.random.choice(reductions)(axis=draw.constant(0, 1))
    chosen: cp.Expr = lines[draw.integer(0, 1)]
    return chosen


@function
def array_index(draw: Draw) -> cp.Expr:
    row, column = draw.integers(2, 0, 1)
    cell: cp.Expr = _grid(draw)[row, column]
    return cell


@constraint
def comparison(draw: Draw) -> cp.BoolExpr:
    return draw.comparison()


@constraint
def connective(draw: Draw) -> cp.BoolExpr:
    choices: list[Any] = [operator.and_, operator.or_, operator.xor, cp.implies, draw.relation()]
    joined: cp.BoolExpr = draw.random.choice(choices)(*draw.booleans(2))
    return joined


@constraint
def all_(draw: Draw) -> cp.BoolExpr:
    return cp.all(draw.booleans(draw.length(3)))


@constraint
def any_(draw: Draw) -> cp.BoolExpr:
    return cp.any(draw.booleans(draw.length(4)))


@constraint
def boolean_choice(draw: Draw) -> cp.BoolExpr:
    return cp.if_then_else(draw.boolean(), draw.boolean(), draw.boolean())


@constraint
def array_comparison(draw: Draw) -> cp.BoolExpr:
    grid = _grid(draw)
    operation = draw.random.choice([operator.add, operator.sub, operator.mul, operator.mod])
    left = operation(grid, draw.random.choice([draw.constants(2, -2, 3), grid[:, :1]]))
    right = draw.random.choice([grid.T, grid[::-1], grid.sum(axis=0), draw.constant(-2, 3)])
    tests = draw.relation()(left, right)
    return cp.any(tests) if draw.flip(0.25) else cp.all(tests[: draw.constant(1, 2)])


def _grid(draw: Draw) -> cp.Array:
    return cp.array(draw.integers(4)).reshape(2, 2)
