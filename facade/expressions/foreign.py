"""Lets a converted model be read and steered with the variables of its original."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from unanim.expressions.arrays.frames import is_pandas
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.variables import VariableTable


class Translator(ABC):
    """What a converted model's table keeps of its origin. It is pickled with the table."""

    @abstractmethod
    def expression(self, table: VariableTable, item: Any) -> Expr | None:
        """Ours for a variable or an expression of the library; None for any other object."""

    def reads_as_integer(self, item: Any) -> bool:
        """Whether the library would give its value as a number, though ours is a Boolean."""
        return False


def translated(table: VariableTable, item: Any, to_read: bool = False) -> Any:
    """The item with our expressions in place of the library's, also within collections."""
    translator: Translator | None = table.translator
    if translator is None or isinstance(item, Expr):
        return item

    def inner(part: Any) -> Any:
        return translated(table, part, to_read)

    if isinstance(item, list | tuple):
        return list(map(inner, item))
    if isinstance(item, Mapping):
        return {key: inner(value) for key, value in item.items()}
    if isinstance(item, np.ndarray) and item.dtype == object:
        return np.fromiter(map(inner, np.asarray(item).flat), object).reshape(item.shape)
    if is_pandas(item):
        return item.map(inner)
    ours = translator.expression(table, item)
    if to_read and isinstance(ours, BoolExpr) and translator.reads_as_integer(item):
        return ours + 0
    return item if ours is None else ours
