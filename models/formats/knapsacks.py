"""Knapsack files: Pisinger's with one capacity, and the OR-Library's with several."""

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers
from unanim.models.formats.text import Column, Line, Numbers, Text, counted, table

Data = tuple[Integers, Integers, Integers]
"""The profits, one row of weights per capacity, and the capacities."""


def parse(text: Text) -> list[Data]:
    """The first line tells the layouts apart: `items capacity`, or a count of problems, or more."""
    header, *body = text.after_title()
    if len(header.words) == 2:
        return [_one_row(header, body)]
    numbers = Numbers(header, [header, *body])
    count = numbers.one("the number of problems", 1) if len(header.words) == 1 else 1
    problems = [_several_rows(numbers) for _ in range(count)]
    numbers.finish()
    return problems


def _one_row(header: Line, body: list[Line]) -> Data:
    items = header.integer(header.words[0], "the number of items", 1, MAX_ITEMS)
    capacity = header.integer(header.words[1], "the capacity")
    if len(body) == items + 1 and set(body[-1].words) <= {"0", "1"}:
        body.pop().expect(items, "a known selection, with 0 or 1 for each item")
    columns = [Column("a profit"), Column("a weight")]
    rows = table(counted(header, body, items, "items"), "profit and weight", columns).T.copy()
    return rows[0], rows[1:], np.array([capacity])


def _several_rows(numbers: Numbers) -> Data:
    items = numbers.one("the number of items", 1, MAX_ITEMS)
    rows = numbers.one("the number of capacities", 1, MAX_ENTRIES // items)
    numbers.one("the known optimum")
    profits = numbers.take(items, "a profit")
    weights = numbers.take(rows * items, "a weight").reshape(rows, items)
    return profits, weights, numbers.take(rows, "a capacity")
