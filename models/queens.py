"""Place n queens on an n x n board so that none attacks another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

import unanim as cp
from unanim.models.base.checks import Integers, check_range
from unanim.models.base.instance import Built, Instance
from unanim.models.pictures.drawing import listing
from unanim.models.pictures.painting import paint_queens

Form = Literal["all-different", "pairwise", "board"]

# The last two forms grow with the square of n.
MAX_QUEENS = {"all-different": 1_000_000, "pairwise": 2_000, "board": 2_000}
MAX_DRAWN = 40


@dataclass(frozen=True)
class Queens(Instance):
    n: int
    form: Form = "all-different"

    def __post_init__(self) -> None:
        if self.form not in MAX_QUEENS:
            raise cp.ModelError(f"form must be one of {', '.join(MAX_QUEENS)}, not {self.form!r}")
        check_range("n", self.n, 1, MAX_QUEENS[self.form])

    def build(self) -> Built:
        forms = {"all-different": all_different, "pairwise": pairwise, "board": boolean_board}
        return forms[self.form](self.n)


def all_different(n: int) -> Built:
    model = cp.Model()
    columns = model.int_vars(0, n - 1, n, name="columns")
    rows = np.arange(n)
    model.add(cp.all_different(columns), name="columns")
    model.add(cp.all_different(columns + rows), cp.all_different(columns - rows), name="diagonals")
    return _built(model, {"columns": columns}, lambda result: result[columns])


def pairwise(n: int) -> Built:
    model = cp.Model()
    columns = model.int_vars(0, n - 1, n, name="columns")
    upper, lower = np.triu_indices(n, 1)
    model.add(columns[upper] != columns[lower], name="columns")
    model.add(columns[upper] + upper != columns[lower] + lower, name="rising diagonals")
    model.add(columns[upper] - upper != columns[lower] - lower, name="falling diagonals")
    return _built(model, {"columns": columns}, lambda result: result[columns])


def boolean_board(n: int) -> Built:
    model = cp.Model()
    board = model.bool_vars((n, n), name="board")
    model.add(board.sum(axis=0) == 1, board.sum(axis=1) == 1, name="rows and columns")
    for offset in range(2 - n, n - 1):
        rows = np.arange(max(0, -offset), min(n, n - offset))
        model.add(board[rows, rows + offset].sum() <= 1, name="falling diagonals")
        model.add(board[n - 1 - rows, rows + offset].sum() <= 1, name="rising diagonals")
    return _built(model, {"board": board}, lambda result: np.argmax(result[board], axis=1))


def _built(
    model: cp.Model, outputs: dict[str, cp.Array], columns: Callable[[cp.Result], Integers]
) -> Built:
    return Built(
        model,
        outputs,
        lambda result: draw(columns(result)),
        paint=lambda result, axes: paint_queens(axes, columns(result)),
    )


def draw(columns: Integers) -> str:
    n = len(columns)
    if n > MAX_DRAWN:
        return listing("columns", columns)
    return "\n".join(" ".join(".Q"[place == int(queen)] for place in range(n)) for queen in columns)


def make(
    n: Annotated[int, "the number of queens"] = 8,
    form: Annotated[Form, "how the rules are written"] = "all-different",
) -> Queens:
    return Queens(n, form)
