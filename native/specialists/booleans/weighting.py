"""Local search by flips, with weights that grow on the rows that stay broken.

It follows Feasibility Jump (Luteberget and Sartor 2023) and, in weighting the objective like a
row that always asks for more, ViolationLS (Davies, Didier and Perron 2024).
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.booleans.program import BooleanProgram
from unanim.native.support.buffers import Members, filled, floats
from unanim.native.support.randomness import Random

SAMPLED_ROWS: Final = 3
SAMPLED_ENTRIES: Final = 40
SAMPLED_SAVINGS: Final = 24
TENURE: Final = 3
LEAST_SCORE: Final = 1e-9


@final
class Weighting:
    def __init__(self, program: BooleanProgram, values: vec[i64], random: Random) -> None:
        width = program.width()
        self.program = program
        self.random = random
        self.values = values
        self.totals = program.totals(values)
        self.objective = program.constant
        self.repairs = floats(width, 0.0)
        """How much weighted violation each flip would remove."""
        self.savings = filled(width, 0)
        """How much each flip would lower the objective."""
        self.flipped_at = filled(width, -TENURE * 2)
        self.broken = Members(program.height())
        self.saving = Members(width)
        self.reaches = filled(program.height(), 1)
        """Each row's largest coefficient, in which its violation is measured."""
        self.weights = floats(program.height(), 0.0)
        self.objective_unit = 1.0 / float(program.largest_cost())
        self.objective_weight = 0.0
        self.steps: i64 = 0
        self.work: i64 = 20 * len(program.columns)
        for column in range(width):
            self.objective += program.costs[column] * values[column]
            self._add_saving(column, program.costs[column] * (2 * values[column] - 1))
        for row in range(program.height()):
            for entry in range(program.starts[row], program.starts[row + 1]):
                self.reaches[row] = max(self.reaches[row], abs(program.coefficients[entry]))
            self.weights[row] = 1.0 / float(self.reaches[row])
            self._count(row, 1)

    def _add_saving(self, column: i64, amount: i64) -> None:
        self.savings[column] += amount
        self.saving.set(column, self.savings[column] > 0)

    def _count(self, row: i64, sign: i64) -> None:
        """Add a row's part of the objective and of all scores, or with sign -1 take it away."""
        program = self.program
        total = self.totals[row]
        reach = self.reaches[row]
        self.broken.set(row, total < program.least[row] or total > program.most[row])
        self.work += 8
        if total - reach < program.least[row] or total + reach > program.most[row]:
            self._add_repairs(row, float(sign) * self.weights[row])
        if (
            program.is_soft(row)
            and not program.low[row] + reach <= total <= program.high[row] - reach
        ):
            penalty = program.penalty(row, total)
            self.objective += sign * penalty
            for entry in range(program.starts[row], program.starts[row + 1]):
                column = program.columns[entry]
                moved = total + program.coefficients[entry] * (1 - 2 * self.values[column])
                self._add_saving(column, sign * (penalty - program.penalty(row, moved)))
            self.work += 8 * program.length(row)

    def _add_repairs(self, row: i64, weight: float) -> None:
        program = self.program
        columns = program.columns
        coefficients = program.coefficients
        values = self.values
        repairs = self.repairs
        above = self.totals[row] - program.most[row]
        below = program.least[row] - self.totals[row]
        violation = max(max(above, below), 0)
        for entry in range(program.starts[row], program.starts[row + 1]):
            column = columns[entry]
            change = coefficients[entry] * (1 - 2 * values[column])
            repairs[column] += weight * float(
                violation - max(max(above + change, below - change), 0)
            )
        self.work += 3 * program.length(row)

    def _flip(self, column: i64) -> None:
        program = self.program
        start = program.column_starts[column]
        end = program.column_starts[column + 1]
        for entry in range(start, end):
            self._count(program.column_rows[entry], -1)
        change = 1 - 2 * self.values[column]
        self.values[column] += change
        self.flipped_at[column] = self.steps + self.random.below(TENURE)
        self.objective += change * program.costs[column]
        self._add_saving(column, 2 * change * program.costs[column])
        program.add_column_to(self.totals, column, change)
        for entry in range(start, end):
            self._count(program.column_rows[entry], 1)

    def run(self, cutoff: i64, work: i64) -> bool:
        """Search for about that much work; True as soon as the values are a solution below the
        cutoff that no flip improves.
        """
        end = self.work + work
        while self.work < end:
            self.steps += 1
            self.work += 30
            is_solution = self.broken.size == 0 and self.objective < cutoff
            if is_solution:
                column = self._free_saving()
                if column == NONE:
                    return True
            else:
                column = self._choose(self.objective >= cutoff)
            if column != NONE:
                self._flip(column)
        return False

    def _free_saving(self) -> i64:
        for _attempt in range(min(self.saving.size, i64(SAMPLED_SAVINGS))):
            column = self.saving.items[self.random.below(self.saving.size)]
            if self.repairs[column] > -1e-6 and self.steps - self.flipped_at[column] > TENURE:
                return column
        return NONE

    def _score(self, column: i64) -> float:
        return self.repairs[column] + self.objective_weight * float(self.savings[column])

    def _better(self, known: i64, column: i64) -> i64:
        """Of equal scores, the column that has rested longer wins."""
        if self.steps - self.flipped_at[column] <= TENURE:
            return known
        if known == NONE:
            return column
        lead = self._score(column) - self._score(known)
        is_older = self.flipped_at[column] < self.flipped_at[known]
        return column if lead > LEAST_SCORE or (lead > -LEAST_SCORE and is_older) else known

    def _choose(self, is_too_dear: bool) -> i64:
        broken = self.broken
        mending: i64 = NONE
        row: i64 = NONE
        for _attempt in range(min(broken.size, i64(SAMPLED_ROWS))):
            row = broken.items[self.random.below(broken.size)]
            mending = self._best_for(row, mending)
        cheapening: i64 = NONE
        if is_too_dear and self.saving.size > 0:
            for _attempt in range(SAMPLED_SAVINGS):
                column = self.saving.items[self.random.below(self.saving.size)]
                cheapening = self._better(cheapening, column)
            self.work += 12 * SAMPLED_SAVINGS
        best = mending if cheapening == NONE else self._better(mending, cheapening)
        if best != NONE and self._score(best) > LEAST_SCORE:
            return best
        if broken.size == 0:
            self.objective_weight += self.objective_unit
            return cheapening if cheapening != NONE else self.random.below(len(self.values))
        self._raise_weights()
        return self._best_for(row, NONE)

    def _best_for(self, row: i64, best: i64) -> i64:
        """Among some of the flips that bring a broken row nearer to its limits."""
        program = self.program
        start = program.starts[row]
        length = program.length(row)
        is_above = self.totals[row] > program.most[row]
        count = min(length, i64(SAMPLED_ENTRIES))
        for number in range(count):
            entry = start + (number if count == length else self.random.below(length))
            column = program.columns[entry]
            if (program.coefficients[entry] * (1 - 2 * self.values[column]) < 0) == is_above:
                best = self._better(best, column)
        self.work += 8 * count
        return best

    def _raise_weights(self) -> None:
        broken = self.broken
        count = min(broken.size, i64(SAMPLED_ENTRIES))
        for number in range(count):
            row = broken.items[number if count == broken.size else self.random.below(broken.size)]
            rise = 1.0 / float(self.reaches[row])
            self.weights[row] += rise
            self._add_repairs(row, rise)
