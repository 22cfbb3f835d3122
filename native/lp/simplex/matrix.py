"""A program's coefficients as the simplex method wants them."""

from typing import final

from mypy_extensions import i64

from unanim.native.lp.program import LinearProgram
from unanim.native.support.buffers import filled, floats


@final
class Matrix:
    """The coefficients, scaled to at most 1, both by row and by column."""

    def __init__(self, program: LinearProgram) -> None:
        self.row_starts = program.starts
        self.row_columns = program.columns
        self.row_values = floats(len(program.columns), 0.0)
        self.row_scales = floats(program.height(), 1.0)
        """What each row was multiplied by."""
        self.units = floats(program.width(), 1.0)
        """For each column, the program's value for a scaled value of 1."""
        self.column_starts = filled(program.width() + 1, 0)
        self.column_rows = filled(len(program.columns), 0)
        self.column_values = floats(len(program.columns), 0.0)
        self._scale(program)
        self._transpose(program)

    def _scale(self, program: LinearProgram) -> None:
        # A column is not scaled so far that its range shrinks below 1, toward the tolerances.
        for column in range(program.width()):
            self.units[column] = max(float(program.upper[column] - program.lower[column]), 1.0)
        for row in range(program.height()):
            largest: i64 = 1
            for entry in range(program.starts[row], program.starts[row + 1]):
                largest = max(largest, abs(program.coefficients[entry]))
            scale = 1.0 / float(largest)
            self.row_scales[row] = scale
            for entry in range(program.starts[row], program.starts[row + 1]):
                value = float(program.coefficients[entry]) * scale
                self.row_values[entry] = value
                column = program.columns[entry]
                if abs(value) * self.units[column] > 1.0:
                    self.units[column] = 1.0 / abs(value)
        for entry in range(len(program.columns)):
            self.row_values[entry] *= self.units[program.columns[entry]]

    def _transpose(self, program: LinearProgram) -> None:
        starts = self.column_starts
        for column in program.columns:
            starts[column] += 1
        for column in range(program.width()):
            starts[column + 1] += starts[column]
        for row in range(program.height()):
            for entry in range(program.starts[row], program.starts[row + 1]):
                column = program.columns[entry]
                starts[column] -= 1
                self.column_rows[starts[column]] = row
                self.column_values[starts[column]] = self.row_values[entry]
