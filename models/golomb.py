"""Find the shortest ruler on which no two pairs of marks are the same distance apart."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import Integers, check_range
from unanim.models.base.instance import Built, Instance, presenting
from unanim.models.pictures.drawing import WIDTH, listing
from unanim.plotting import colour, resize

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_MARKS = 1_000
MAX_LABELLED = 12


@dataclass(frozen=True)
class Golomb(Instance):
    marks: int

    def __post_init__(self) -> None:
        check_range("marks", self.marks, 2, MAX_MARKS)

    def build(self) -> Built:
        model = cp.Model()
        # Rulers shorter than the square of their marks are known far past MAX_MARKS.
        marks = model.int_vars(0, self.marks**2, self.marks, name="marks")
        left, right = np.triu_indices(self.marks, 1)
        model.add(marks[0] == 0, marks[:-1] < marks[1:], name="order")
        model.add(cp.all_different(marks[right] - marks[left]), name="distances")
        if self.marks > 2:
            model.add(marks[1] - marks[0] < marks[-1] - marks[-2], name="no mirror image")
        model.minimize(marks[-1])
        return presenting(model, draw, paint, marks=marks)


def paint(marks: Integers, axes: "Axes") -> None:
    """A bar for each pair of marks, at the height of its length: no two share a height."""
    left, right = (marks[side] for side in np.triu_indices(len(marks), 1))
    resize(axes, 8, 6 if len(marks) < 9 else 9)
    axes.vlines(marks, 0, marks[-1], color="lightgrey", linewidth=0.8)
    axes.hlines(right - left, left, right, color=colour(0), linewidth=min(3, 200 / marks[-1]))
    if len(marks) <= MAX_LABELLED:
        axes.set_xticks(marks)
        axes.set_yticks(right - left)
        axes.tick_params(labelsize=8)
    axes.set(title=f"length {marks[-1]}", xlabel="marks", ylabel="distance between two marks")
    axes.set_ylim(bottom=0)


def draw(marks: Integers) -> str:
    lines = [f"length {marks[-1]}", listing("marks", marks)]
    if marks[-1] < WIDTH:
        lines.append("".join("|" if place in marks else "-" for place in range(marks[-1] + 1)))
    return "\n".join(lines)


def make(marks: Annotated[int, "the number of marks"] = 5) -> Golomb:
    return Golomb(marks)
