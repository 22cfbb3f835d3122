"""Rows as formulas: they compute one variable from the others, or check them all."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear
from unanim.native.support.buffers import integers


class Formula:
    def __init__(self, inputs: list[int], output: int) -> None:
        self.inputs = inputs
        self.output: i64 = output
        """Negative for a check."""
        self.cost: i64 = 3 + len(inputs)

    def value(self, values: vec[i64]) -> i64:
        """The output's value or, for a check, by how much it fails."""
        raise NotImplementedError


@final
class Sum(Formula):
    """The value that the output needs for a row to hold with equality; its coefficient is ±1."""

    def __init__(self, row: Linear, output: int) -> None:
        sign = row.coefficients[row.variables.index(output)]
        terms = [term for term in range(len(row.variables)) if row.variables[term] != output]
        super().__init__([row.variables[term] for term in terms], output)
        self.variables = integers(self.inputs)
        self.weights = vec[i64]([-sign * row.coefficients[term] for term in terms])
        self.constant: i64 = sign * row.bound

    def value(self, values: vec[i64]) -> i64:
        return self.constant + weighted_sum(self.variables, self.weights, values)


@final
class Comparison(Formula):
    """A row as a check or, if it `is_test`, the value of its guard: true whenever it may be."""

    def __init__(self, row: Linear, is_test: bool) -> None:
        guard = [] if row.guard == UNGUARDED else [max(row.guard, ~row.guard)]
        super().__init__(row.variables + ([] if is_test else guard), guard[0] if is_test else -1)
        self.variables = integers(row.variables)
        self.weights = integers(row.coefficients)
        self.relation: i64 = row.relation
        self.bound: i64 = row.bound
        self.guard: i64 = row.guard

    def value(self, values: vec[i64]) -> i64:
        if self.output >= 0:
            return i64((self._excess(values) == 0) == (self.guard >= 0))
        is_enforced = self.guard == UNGUARDED or is_true(self.guard, values)
        return self._excess(values) if is_enforced else i64(0)

    def _excess(self, values: vec[i64]) -> i64:
        excess = weighted_sum(self.variables, self.weights, values) - self.bound
        if self.relation == AT_MOST:
            return max(excess, 0)
        return abs(excess) if self.relation == EQUAL else i64(excess == 0)


@final
class Disjunction(Formula):
    """A clause as a check or, given a literal that implies it, the value of that."""

    def __init__(self, literals: list[int], implying: int | None) -> None:
        output = -1 if implying is None else max(implying, ~implying)
        super().__init__([max(literal, ~literal) for literal in literals], output)
        self.literals = integers(literals)
        self.if_true: i64 = int(implying is not None and implying >= 0)

    def value(self, values: vec[i64]) -> i64:
        for literal in self.literals:
            if is_true(literal, values):
                return self.if_true
        return 1 - self.if_true


@final
class Extremum(Formula):
    """The greatest of some formulas or, with the sign -1, the least."""

    def __init__(self, parts: list[Formula], sign: i64, output: int) -> None:
        super().__init__([variable for part in parts for variable in part.inputs], output)
        self.parts = vec[Formula](parts)
        self.sign = sign

    def value(self, values: vec[i64]) -> i64:
        best = self.sign * self.parts[0].value(values)
        for number in range(1, len(self.parts)):
            best = max(best, self.sign * self.parts[number].value(values))
        return self.sign * best


@final
class Shifted(Formula):
    def __init__(self, variable: int, sign: i64, offset: i64) -> None:
        super().__init__([variable], -1)
        self.variable: i64 = variable
        self.sign = sign
        self.offset = offset

    def value(self, values: vec[i64]) -> i64:
        return self.sign * values[self.variable] + self.offset


@final
class Pick(Formula):
    """An element of variables, or a lookup in constants."""

    def __init__(self, index: int, items: list[int], are_variables: bool, output: int) -> None:
        super().__init__([index, *items] if are_variables else [index], output)
        self.cost = 4
        self.index: i64 = index
        self.items = integers(items)
        self.are_variables = are_variables

    def value(self, values: vec[i64]) -> i64:
        item = self.items[values[self.index]]
        return values[item] if self.are_variables else item


def weighted_sum(variables: vec[i64], weights: vec[i64], values: vec[i64]) -> i64:
    total: i64 = 0
    for term in range(len(variables)):
        total += weights[term] * values[variables[term]]
    return total


def is_true(literal: i64, values: vec[i64]) -> bool:
    return values[literal] == 1 if literal >= 0 else values[~literal] == 0
