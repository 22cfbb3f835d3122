"""A problem's plain data, and the model built from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from unanim import Model, Result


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


@dataclass(frozen=True, kw_only=True, eq=False)
class Instance(ABC):
    """The data of one case of a problem. It holds no model, and can be pickled."""

    name: str = ""

    @abstractmethod
    def build(self) -> Built:
        """Write the model for this data."""
