"""Knapsack files with one capacity or several. Their first lines tell the layouts apart."""

import re

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, MAX_VALUE, Integers
from unanim.models.formats.text import Column, Line, Numbers, Text, counted, table

Data = tuple[Integers, Integers, Integers]
"""The profits, one row of weights per capacity, and the capacities."""

_ITEM = [Column("a profit"), Column("a weight")]
_WEIGHT_FIRST = re.compile(r"\W*(weight|size)s?\W+(value|profit|price)s?\W*", re.IGNORECASE)
_PROFIT_FIRST = re.compile(r"\W*(value|profit|price)s?\W+(weight|size)s?\W*", re.IGNORECASE)


def parse(text: Text) -> list[Data]:
    if firsts := [at for at, line in enumerate(text.lines) if _setting(line) == "n"]:
        spans = zip(firsts, [*firsts[1:], None], strict=True)
        return [_with_settings(text.lines[first:after]) for first, after in spans]
    header, *body = text.after_title()
    for line in text.lines[: -len(body) - 1][-1:]:
        if _is_heading(line):
            raise line.error("the items need a line `ITEMS CAPACITY` above their heading")
    widths = [len(line.words) for line in (header, *body[:2], *body[-1:])]
    if widths[0] == 2:
        return [_after_two_numbers(header, body)]
    if widths[:3] == [1, 1, 2]:
        return [_one_row(header, body[0], body[1:])]
    if widths[:2] == [1, 3] and widths[-1] == 1 and header.words == [str(len(body) - 1)]:
        return [_data(table(body[:-1], "item, profit and weight", _ITEM, labels=1), body[-1])]
    numbers = Numbers(header, [header, *body])
    count = numbers.one("the number of problems", 1) if len(header.words) == 1 else 1
    problems = [_several_rows(numbers) for _ in range(count)]
    numbers.finish()
    return problems


def _setting(line: Line) -> str | None:
    words = line.words
    return words[0].lower() if len(words) == 2 and words[1][0].isdecimal() else None


def _with_settings(lines: list[Line]) -> Data:
    """Pisinger's: lines `n ITEMS` and `c CAPACITY`, then number, profit, weight and choice."""
    capacity = next((line for line in lines if _setting(line) == "c"), None)
    if capacity is None:
        raise lines[0].error("a line `c CAPACITY` must follow")
    items = lines[0].integer(lines[0].words[1], "the number of items", 1, MAX_ITEMS)
    rows = counted(lines[0], [line for line in lines if line.is_numeric], items, "items")
    columns = [*_ITEM, Column("a choice", 0, 1)]
    return _data(table(rows, "item, profit, weight and choice", columns, labels=1), capacity)


def _after_two_numbers(header: Line, body: list[Line]) -> Data:
    first, second = header.integers(
        header.words, "the number of items or the capacity", 0, MAX_VALUE
    )
    if len(body) not in (first, first + 1) or len(body[0].words if body else []) != 2:
        if sum(len(line.words) for line in body) == (first + 1) * (second + 1) and first * second:
            return _capacities_first(Numbers(header, [header, *body]))
        if len(body) == second and all(len(line.words) == 2 for line in body):
            raise header.error(
                f"expected {first:,} items, found {second:,}; if the capacity comes first here, "
                "swap the two numbers"
            )
    return _one_row(header, header, body)


def _is_heading(line: Line) -> bool:
    return any(pattern.fullmatch(line.text) for pattern in (_WEIGHT_FIRST, _PROFIT_FIRST))


def _one_row(header: Line, capacity: Line, body: list[Line]) -> Data:
    items = header.integer(header.words[0], "the number of items", 1, MAX_ITEMS)
    is_reversed = bool(body) and _is_heading(body[0]) and _WEIGHT_FIRST.fullmatch(body.pop(0).text)
    if len(body) == items + 1 and set(body[-1].words) <= {"0", "1"}:
        body.pop().expect(items, "a known selection, with 0 or 1 for each item")
    order = -1 if is_reversed else 1
    rows = table(body[:items], "profit and weight", _ITEM[::order])
    counted(header, body, items, "items")
    return _data(rows[:, ::order], capacity)


def _data(rows: Integers, capacity: Line) -> Data:
    """From rows that start with profit and weight, and the line that ends in the capacity."""
    columns = rows.T.copy()
    return (
        columns[0],
        columns[1:2],
        np.array([capacity.integer(capacity.words[-1], "the capacity")]),
    )


def _several_rows(numbers: Numbers) -> Data:
    """The OR-Library's `mknap1`."""
    items = numbers.one("the number of items", 1, MAX_ITEMS)
    rows = numbers.one("the number of capacities", 1, MAX_ENTRIES // items)
    numbers.one("the known optimum")
    profits = numbers.take(items, "a profit")
    weights = numbers.take(rows * items, "a weight").reshape(rows, items)
    return profits, weights, numbers.take(rows, "a capacity")


def _capacities_first(numbers: Numbers) -> Data:
    """The OR-Library's `mknap2`, which ends in the optimum."""
    rows = numbers.one("the number of capacities", 1, MAX_ENTRIES)
    items = numbers.one("the number of items", 1, min(MAX_ITEMS, MAX_ENTRIES // rows))
    profits, capacities = numbers.take(items, "a profit"), numbers.take(rows, "a capacity")
    return profits, numbers.take(rows * items, "a weight").reshape(rows, items), capacities
