"""Variables over named values.

A model gives each named value one integer code, so equal values have equal codes in all its
variables. A choice is no expression, so its code cannot slip into arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NoReturn

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, integers, is_many
from unanim.expressions.arrays import Array, array
from unanim.expressions.arrays.axes import Frame, Labels
from unanim.expressions.arrays.frames import as_dict, is_data, is_pandas, read_data, with_labels
from unanim.expressions.arrays.labelling import Indexer
from unanim.expressions.base import NO_TRUTH_VALUE, BoolExpr, Expr
from unanim.expressions.nodes import as_expression, common_owner
from unanim.expressions.numbers import integer, number
from unanim.expressions.variables import VariableTable
from unanim.support.sizes import check_size, deeper


class Choice:
    """What a choice variable and an array of them share."""

    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, code: Any, table: VariableTable, named: Mapping[int, Hashable]) -> None:
        self.code = code
        self.table = table
        self.named = named

    @property
    def values(self) -> tuple[Hashable, ...]:
        """The values to choose from."""
        return tuple(self.named.values())

    def map(self, numbers: Mapping[Any, Any] | Callable[[Any], Any]) -> Any:
        """The number that a dict, a Series or a function gives for the chosen value."""
        if is_pandas(numbers, "Series"):
            numbers = as_dict(numbers)
        by_code: dict[int, Any] = {}
        for code, value in self.named.items():
            if not callable(numbers) and value not in numbers:
                raise ModelError(f"`map` has no number for {value!r}")
            by_code[code] = number(numbers(value) if callable(numbers) else numbers[value])
        filler = min(by_code.values())
        return array([by_code.get(code, filler) for code in range(max(by_code) + 1)])[self.code]

    def _wrapped(self, code: Any) -> Any:
        return wrap(code, self.table, self.named)

    def _coded(self, other: object) -> Any:
        return Symbols(self).coded(other)

    def _refuse(self, other: object = None) -> NoReturn:
        raise ModelError(
            "named values have no order or arithmetic: compare with `==` and `!=`, "
            "or turn them into numbers with `.map({value: number})`"
        )

    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _refuse

    def __bool__(self) -> bool:
        raise ModelError(NO_TRUTH_VALUE)

    def __repr__(self) -> str:
        return f"<choice {self.code!r}>"


class ChoiceVar(Choice):
    """A variable over named values."""

    def __eq__(self, other: object) -> BoolExpr:  # type: ignore[override]
        equal: BoolExpr = self.code == self._coded(other)
        return equal

    def __ne__(self, other: object) -> BoolExpr:  # type: ignore[override]
        unequal: BoolExpr = self.code != self._coded(other)
        return unequal

    __hash__ = object.__hash__


class ChoiceArray(Choice):
    """An array of variables over the same named values."""

    def __eq__(self, other: object) -> Array:  # type: ignore[override]
        return array(self.code == self._coded(other))

    def __ne__(self, other: object) -> Array:  # type: ignore[override]
        return array(self.code != self._coded(other))

    __hash__ = object.__hash__

    @property
    def shape(self) -> tuple[int, ...]:
        return array(self.code).shape

    @property
    def T(self) -> ChoiceArray:
        return self.transpose()

    def transpose(self, *axes: Any) -> ChoiceArray:
        return ChoiceArray(self.code.transpose(*axes), self.table, self.named)

    def reshape(self, *shape: Any) -> ChoiceArray:
        return ChoiceArray(self.code.reshape(*shape), self.table, self.named)

    @property
    def axes(self) -> Frame | None:
        return array(self.code).axes

    @property
    def labels(self) -> dict[str | None, Labels]:
        return array(self.code).labels

    @property
    def loc(self) -> Indexer:
        return Indexer(lambda index: self._wrapped(self.code.loc[index]))

    @property
    def iloc(self) -> Indexer:
        return Indexer(lambda index: self._wrapped(self.code.iloc[index]))

    def sel(self, labels: Mapping[str, Any] | None = None, /, **more: Any) -> Any:
        return self._wrapped(self.code.sel(labels, **more))

    def at(self, rows: object) -> ChoiceArray:
        return ChoiceArray(self.code.at(rows), self.table, self.named)

    def rename(self, names: Mapping[str, str] | None = None, /, **more: str) -> ChoiceArray:
        return ChoiceArray(self.code.rename(names, **more), self.table, self.named)

    def unlabelled(self) -> ChoiceArray:
        return ChoiceArray(self.code.unlabelled(), self.table, self.named)

    def shift(
        self, axis: int | str, steps: int = 1, *, fill: object = None, cyclic: bool = False
    ) -> ChoiceArray:
        """As for an array; `fill` is one of the named values."""
        filler = 0 if cyclic else self._coded(fill)
        moved = self.code.shift(axis, steps, fill=filler, cyclic=cyclic)
        named = self.named if cyclic else {**self.named, filler: fill}
        return ChoiceArray(moved, self.table, named)

    def __len__(self) -> int:
        return len(self.code)

    def __getitem__(self, index: Any) -> Any:
        return self._wrapped(self.code[index])

    def __iter__(self) -> Iterator[Any]:
        return map(self._wrapped, self.code)


def wrap(code: Expr | Array, table: VariableTable, named: Mapping[int, Hashable]) -> Choice:
    return (ChoiceArray if isinstance(code, Array) else ChoiceVar)(code, table, named)


class Symbols:
    """The arguments of a constraint that only tests for equality: all choices, or all integers."""

    def __init__(self, items: object) -> None:
        self._table: VariableTable | None = None
        self.cells: Any = items
        if not isinstance(items, Array):
            listed = self._listed(items)
            self.cells = listed if self._table is None else self.coded(listed)

    def _listed(self, items: Any, depth: int = 0) -> Any:
        """Use up iterators, and look for a choice."""
        if isinstance(items, Choice):
            self._table = items.table
        elif isinstance(items, (tuple, list)):
            check_size(items)
            depth = deeper(depth)
            listed = [it if isinstance(it, Expr) else self._listed(it, depth) for it in items]
            return tuple(listed) if isinstance(items, tuple) else listed
        elif is_many(items) and not hasattr(items, "__array__"):
            is_plain = isinstance(items, (range, frozenset))
            return items if is_plain else self._listed(list(items), depth)
        return items

    @property
    def are_named(self) -> bool:
        return self._table is not None

    @property
    def flat(self) -> list[Expr]:
        return expressions(self.cells)

    def knows(self, value: object) -> bool:
        """Whether it is one of the model's named values."""
        try:
            return self._table is not None and value in self._table.codes
        except TypeError:
            return False

    def coded(self, value: Any, depth: int = 0) -> Any:
        """Choices and named values, also in nested lists, replaced by their codes."""
        if isinstance(value, Choice) and self._table is not None:
            common_owner(self._table, value.table)
            return value.code
        if self._table is None:
            return value
        if isinstance(value, (Expr, Array)):
            raise ModelError(
                f"`{value!r:.80}` is an integer, and cannot be compared with named values: "
                "turn those into numbers with `.map({value: number})`"
            )
        if self.knows(value):
            return self._table.codes[value]
        if is_data(value):
            axes, values = read_data(value)
            codes = array([self.coded(item) for item in values.ravel().tolist()])
            return codes.reshape(values.shape).with_axes(axes)
        if is_many(value):
            check_size(value)
            items = value.tolist() if isinstance(value, np.ndarray) else value
            return [self.coded(item, deeper(depth)) for item in items]
        known = ", ".join(map(repr, list(self._table.codes)[:20]))
        raise ModelError(f"no choice variable has the value {value!r:.80}; they have {known}")

    def operand(self, value: object) -> Expr:
        return as_expression(self.coded(value))

    def constant(self, value: object) -> int:
        return integer(self.coded(value))

    def constants(self, values: object) -> tuple[int, ...]:
        """One value, or several."""
        coded = self.coded(values)
        return integers(coded if is_many(coded) else [coded])

    def named_like(self, word: str) -> object:
        """The named value that is written so, or an enum's member of that name; else the word."""
        known = self._table.codes if self._table else {}
        if word in known:
            return word
        return next((v for v in known if word in (str(v), getattr(v, "name", None))), word)


def decoded(choice: Choice, codes: Any) -> Any:
    """The named value for a code, or an object array of them for an array of codes."""
    if is_pandas(codes):
        return with_labels(
            choice.code.axes, decoded(choice, codes.to_numpy()).reshape(choice.code.shape)
        )
    if not isinstance(codes, np.ndarray):
        return choice.named[codes]
    values = (choice.named[code] for code in codes.ravel().tolist())
    return np.fromiter(values, object, codes.size).reshape(codes.shape)
