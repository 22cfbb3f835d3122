"""Linear forms over flat variables."""

from __future__ import annotations

from typing import Any, final

from unanim.expressions.numbers import times


@final
class Form:
    """`sum(coefficient * variable) + constant`, under construction."""

    def __init__(self, variables: list[int], coefficients: list[int], constant: int) -> None:
        self.variables = variables
        self.coefficients = coefficients
        self.constant = constant

    def add_term(self, variable: int, coefficient: int) -> None:
        self.variables.append(variable)
        self.coefficients.append(coefficient)

    def add_terms(self, variables: list[int], coefficients: list[int], factor: int) -> None:
        self.variables.extend(variables)
        if factor == 1:
            self.coefficients.extend(coefficients)
        else:
            for coefficient in coefficients:
                self.coefficients.append(times(coefficient, factor))

    def add(self, other: Form, factor: int) -> None:
        self.add_terms(other.variables, other.coefficients, factor)
        self.constant += times(other.constant, factor)

    def negate(self) -> None:
        coefficients = self.coefficients
        for position in range(len(coefficients)):
            coefficients[position] = -coefficients[position]
        self.constant = -self.constant

    def copy(self) -> Form:
        return Form(self.variables[:], self.coefficients[:], self.constant)

    def minus(self, variable: int) -> Form:
        difference = self.copy()
        difference.add_term(variable, -1)
        return difference

    def sort(self) -> None:
        """Order the terms by variable, so that equal forms have equal keys."""
        variables = self.variables
        for position in range(1, len(variables)):
            if variables[position - 1] > variables[position]:
                terms = sorted(zip(variables, self.coefficients, strict=True))
                self.variables = [term[0] for term in terms]
                self.coefficients = [term[1] for term in terms]
                return

    def key(self, tag: int) -> tuple[Any, ...]:
        return tuple([tag, self.constant, *self.variables, *self.coefficients])  # noqa: C409


def empty_form() -> Form:
    return Form([], [], 0)


def form_of(variable: int) -> Form:
    return Form([variable], [1], 0)
