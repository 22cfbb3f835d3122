"""A problem's plain data, and the model built from it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unanim import Model, ModelError, Result
from unanim.plotting import picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Built:
    """A model, ready to solve or to take further constraints."""

    model: Model
    outputs: Mapping[str, Any]
    """The variables, or arrays of them, that make up a solution, by name."""
    display: Callable[[Result], str]
    """Draws a result that has a solution as plain text."""
    values: Callable[[Result], dict[str, Any]] | None = None
    """Gives a solution's values for JSON, if those of `outputs` will not do."""
    paint: Callable[[Result, Axes], object] | None = None
    """Draws a result that has a solution on matplotlib's axes."""
    names: Mapping[str, Sequence[str]] | None = None
    """What `unanim trace` calls the variables of some of the outputs, such as a sum's letters."""

    def plot(
        self,
        result: Result,
        file: str | Path | None = None,
        *,
        ax: Axes | None = None,
        overwrite: bool = False,
    ) -> Figure:
        """A picture of the solution, also written to `file` if there is one."""
        return picture(partial(self.painter(), result), file, ax=ax, overwrite=overwrite)

    def painter(self) -> Callable[[Result, Axes], object]:
        if self.paint is None:
            raise ModelError(
                "this model has no picture: only a ready-made problem has one, a model with one "
                "schedule or fleet, or a function that returns `Built(..., paint=...)`"
            )
        return self.paint


def presenting(
    model: Model, draw: Callable[[Any], str], paint: Callable[[Any, Axes], object], **output: Any
) -> Built:
    """With one output, whose values are all that `draw` and `paint` need."""
    (array,) = output.values()
    return Built(
        model,
        output,
        lambda result: draw(result[array]),
        paint=lambda result, axes: paint(result[array], axes),
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Instance(ABC):
    """The data of one case of a problem. It holds no model, and can be pickled."""

    name: str = ""

    @abstractmethod
    def build(self) -> Built:
        """Write the model for this data."""
