"""Replaces each variable that an equation makes an affine image of another."""

from typing import Final, final

from unanim.native.problem import EQUAL, UNGUARDED, Advice, Linear, Problem
from unanim.native.rows.base import LITERALS, Row
from unanim.native.rows.functions import Division, Element, Extremum, Indexed, Lookup, Product
from unanim.native.rows.linear import linear_of
from unanim.native.rows.values import AllDifferent

# How a variable is used, which limits what can stand in for it. Any image fits a linear sum.
AS_LITERAL: Final = 1
WITH_OFFSET: Final = 2
IN_OBJECTIVE: Final = 4
AS_ARGUMENT: Final = 8
AS_INDEX: Final = 16
AS_OPERAND: Final = 32
"""Of arithmetic, which reasons on bounds and so gains nothing by sharing a variable."""

ORDERS_BY_VALUE: Final = ("smallest", "largest")

MAX_MAGNITUDE: Final = 1 << 28
"""Substituting among small numbers keeps every sum far from overflow."""


@final
class Image:
    """`scale * variable + offset`."""

    def __init__(self, variable: int, scale: int, offset: int) -> None:
        self.variable = variable
        self.scale = scale
        self.offset = offset


@final
class Merging:
    """`reduced` has as many variables, and the same objective; those replaced are fixed and unused.

    `images` gives an original variable in terms of a reduced one, if they are not the same.
    """

    def __init__(self, problem: Problem) -> None:
        self.images: dict[int, Image] = {}
        self.reduced = problem
        self.uses: list[int] = []
        equations = [row for row in problem.linears if _links_two_variables(row)]
        equations += _equivalences(problem.clauses)
        if not equations:
            return
        self.reduced = problem.with_bounds(list(problem.lower), list(problem.upper))
        self.reduced.values = dict(problem.values)
        self._note_uses(problem)
        for equation in equations:
            for variable in equation.variables:
                self._shorten_chain(variable)
            self._merge(self._linear(equation))
        if self.images:
            for variable in self.images:
                self._shorten_chain(variable)
            self._promote_auxiliaries()
            self._rewrite(problem)

    def restore(self, solution: list[int]) -> list[int]:
        """The original problem's solution, from the reduced one's."""
        if not self.images:
            return solution
        restored = list(solution)
        for variable, image in self.images.items():
            restored[variable] = image.scale * solution[image.variable] + image.offset
        return restored

    def standing_for(self, variables: list[int]) -> list[int]:
        """Variables of the reduced problem that carry the same information."""
        return list(dict.fromkeys([self._image(variable).variable for variable in variables]))

    def reduce_values(self, values: dict[int, int]) -> dict[int, int]:
        reduced: dict[int, int] = {}
        for variable, value in values.items():
            image = self._image(variable)
            reduced[image.variable] = (value - image.offset) // image.scale
        return reduced

    def _note_uses(self, problem: Problem) -> None:
        uses = self.uses = [0] * len(problem.lower)
        literals = [row.guard for row in problem.linears if row.guard != UNGUARDED]
        for clause in problem.clauses:
            literals += clause
        for row in problem.rows:
            for name in row.roles:
                use = _use_in(row, name)
                for variable in row.variables_in(name):
                    uses[variable] |= use
        for variable in _beside_large_numbers(problem):
            uses[variable] |= AS_ARGUMENT
        for literal in literals:
            uses[max(literal, ~literal)] |= AS_LITERAL
        for variable in problem.objective:
            uses[variable] |= IN_OBJECTIVE
        for advice in problem.advice:
            use = AS_ARGUMENT if advice.variable_order in ORDERS_BY_VALUE else WITH_OFFSET
            for variable in advice.variables:
                uses[variable] |= use

    def _merge(self, equation: Linear) -> None:
        if len(equation.variables) != 2:
            return
        # The later variable goes if it can, as auxiliaries come last.
        later = 0 if equation.variables[0] > equation.variables[1] else 1
        for term in (later, 1 - later):
            coefficient = equation.coefficients[term]
            other = equation.coefficients[1 - term]
            if other % coefficient != 0 or equation.bound % coefficient != 0:
                continue
            variable = equation.variables[term]
            image = Image(
                equation.variables[1 - term], -other // coefficient, equation.bound // coefficient
            )
            fits = _can_stand_in(image, self.uses[variable], self.reduced.lower[variable])
            # In `(x + 1) * y`, shifting every other use of `x` would hide their structure.
            is_operand = self.uses[image.variable] == AS_OPERAND and image.variable > variable
            if is_operand and (image.scale, image.offset) != (1, 0):
                continue
            if fits and self._pass_on_domain(variable, image):
                self.uses[image.variable] |= self.uses[variable]
                if abs(image.scale) > 1:
                    # Scaling it again, or shifting it, could make coefficients overflow.
                    self.uses[image.variable] |= AS_ARGUMENT
                self.images[variable] = image
                return

    def _pass_on_domain(self, variable: int, image: Image) -> bool:
        """False, with nothing changed, if fewer than two values would be left."""
        problem = self.reduced
        kept = image.variable
        scale = image.scale
        ends = [problem.lower[variable] - image.offset, problem.upper[variable] - image.offset]
        if scale < 0:
            ends.reverse()
        lower = max(problem.lower[kept], -(-ends[0] // scale))
        upper = min(problem.upper[kept], ends[1] // scale)
        values = problem.values.get(kept)
        if variable in problem.values:
            shifted = [value - image.offset for value in problem.values[variable]]
            allowed = {value // scale for value in shifted if value % scale == 0}
            values = sorted(allowed if values is None else allowed.intersection(values))
        if values is not None:
            values = [value for value in values if lower <= value <= upper]
            if len(values) < 2:
                return False
            lower, upper = values[0], values[-1]
            problem.values[kept] = values
        if lower >= upper:
            return False
        problem.lower[kept] = lower
        problem.upper[kept] = upper
        problem.values.pop(variable, None)
        problem.upper[variable] = problem.lower[variable]
        return True

    def _image(self, variable: int) -> Image:
        return self.images.get(variable) or Image(variable, 1, 0)

    def _shorten_chain(self, variable: int) -> None:
        """Make the variable's image speak of one that stays."""
        chain: list[Image] = []
        while variable in self.images:
            chain.append(self.images[variable])
            variable = chain[-1].variable
        result = Image(variable, 1, 0)
        for image in reversed(chain):
            image.variable = variable
            image.offset += image.scale * result.offset
            image.scale *= result.scale
            result = image

    def _promote_auxiliaries(self) -> None:
        """One that stands in for a declared variable takes its place, which search prefers."""
        reduced = self.reduced
        places: dict[int, int] = {}
        for variable in sorted(self.images):
            if variable < reduced.declared <= self.images[variable].variable:
                places.setdefault(self.images[variable].variable, variable)
        for image in self.images.values():
            image.variable = places.get(image.variable, image.variable)
        for auxiliary, place in places.items():
            self.images[auxiliary] = Image(place, 1, 0)
            reduced.lower[place] = reduced.lower[auxiliary]
            reduced.upper[place] = reduced.upper[auxiliary]
            reduced.upper[auxiliary] = reduced.lower[auxiliary]
            if auxiliary in reduced.values:
                reduced.values[place] = reduced.values.pop(auxiliary)

    def _rewrite(self, problem: Problem) -> None:
        reduced = self.reduced
        reduced.advice = [
            Advice(self.standing_for(advice.variables), advice.variable_order, advice.value_order)
            for advice in problem.advice
        ]
        reduced.arrays = [
            (shape, list(map(self._variable, cells))) for shape, cells in problem.arrays
        ]
        clauses = [[self._literal(item) for item in clause] for clause in problem.clauses]
        reduced.clauses = [item for item in clauses if len(item) != 2 or item[0] != ~item[1]]
        reduced.linears = []
        for original in problem.linears:
            row = self._linear(original)
            if row.variables:
                reduced.linears.append(row)
            elif not row.holds_for(0):
                reduced.clauses.append([] if row.guard == UNGUARDED else [~row.guard])
        reduced.rows = [self._row(row) for row in problem.rows]
        terms = problem.objective
        objective = self._linear(Linear(list(terms), list(terms.values()), EQUAL, 0))
        reduced.objective = dict(zip(objective.variables, objective.coefficients, strict=True))

    def _literal(self, literal: int) -> int:
        variable = max(literal, ~literal)
        if variable not in self.images:
            return literal
        image = self._image(variable)
        return image.variable if (literal >= 0) == (image.scale > 0) else ~image.variable

    def _linear(self, row: Linear) -> Linear:
        guard = self._literal(row.guard)
        if guard == row.guard and not any(variable in self.images for variable in row.variables):
            return row
        terms: list[tuple[int, int]] = []
        bound = row.bound
        for variable, coefficient in row.terms():
            image = self._image(variable)
            terms.append((image.variable, coefficient * image.scale))
            bound -= coefficient * image.offset
        return linear_of(terms, row.relation, bound, guard)

    def _variable(self, variable: int) -> int:
        return self.images[variable].variable if variable in self.images else variable

    def _row(self, row: Row) -> Row:
        renamed = row.renamed(self._variable, self._literal)
        if isinstance(row, (AllDifferent, Extremum)):
            assert isinstance(renamed, (AllDifferent, Extremum))
            pairs = zip(row.variables, row.offsets, strict=True)
            renamed.offsets = [self._image(variable).offset + offset for variable, offset in pairs]
        elif isinstance(row, Indexed) and isinstance(renamed, Element):
            renamed.variables = self._shifted(renamed.variables, self._image(row.index))
        elif isinstance(row, Indexed) and isinstance(renamed, Lookup):
            renamed.values = self._shifted(renamed.values, self._image(row.index))
        return renamed

    def _shifted(self, items: list[int], index: Image) -> list[int]:
        if index.offset > 0:
            return items[index.offset : self.reduced.upper[index.variable] + index.offset + 1]
        return items[:1] * -index.offset + items if index.offset < 0 else items


def _links_two_variables(row: Linear) -> bool:
    return row.relation == EQUAL and row.guard == UNGUARDED and len(row.variables) == 2


def _equivalences(clauses: list[list[int]]) -> list[Linear]:
    """Lowering writes one as two clauses in a row."""
    equations: list[Linear] = []
    for place in range(1, len(clauses)):
        clause, other = clauses[place - 1], clauses[place]
        if len(clause) == len(other) == 2 and ~clause[0] in other and ~clause[1] in other:
            equation = linear_of([(literal, 1) for literal in clause], EQUAL, 1)
            if len(equation.variables) == 2:
                equations.append(equation)
    return equations


def _beside_large_numbers(problem: Problem) -> set[int]:
    """The variables whose shifting or scaling could make a sum overflow."""
    large: set[int] = set()
    if max(-min(problem.lower), max(problem.upper)) > MAX_MAGNITUDE:
        large = {v for v in range(len(problem.lower)) if problem.magnitude(v) > MAX_MAGNITUDE}
    found = set(large)
    for row in problem.linears:
        is_heavy = sum([abs(coefficient) for coefficient in row.coefficients]) > MAX_MAGNITUDE
        if is_heavy or (large and not large.isdisjoint(row.variables)):
            found.update(row.variables)
    return found if large.isdisjoint(problem.objective) else found.union(problem.objective)


def _use_in(row: Row, name: str) -> int:
    if row.roles[name] == LITERALS:
        return AS_LITERAL
    if name == "index" and isinstance(row, Indexed):
        return AS_INDEX
    if name != "result" and isinstance(row, (Product, Division)):
        return AS_OPERAND
    has_offsets = name == "variables" and isinstance(row, (AllDifferent, Extremum))
    return WITH_OFFSET if has_offsets else AS_ARGUMENT


def _can_stand_in(image: Image, uses: int, lower: int) -> bool:
    is_shift = image.scale == 1
    # The list is shifted too, and should not grow long.
    is_index = is_shift and 0 <= lower - image.offset <= max(lower, 1)
    is_same = is_shift and image.offset == 0
    is_complement = image.scale == -1 and image.offset == 1
    return not (
        max(abs(image.scale), abs(image.offset)) > MAX_MAGNITUDE
        or (uses & AS_INDEX and not is_index)
        or (uses & (AS_ARGUMENT | AS_OPERAND) and not is_same)
        or (uses & WITH_OFFSET and not is_shift)
        or (uses & AS_LITERAL and not (is_same or is_complement))
        or (uses & IN_OBJECTIVE and image.offset != 0)
    )
