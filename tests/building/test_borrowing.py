"""Borrowing a value that is then freed would corrupt memory, so each way to free one is tried."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Each method of `Holder` says which of its loads must keep their own reference.
SAMPLE = '''
from collections.abc import Callable, Iterator
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr


@final
class Cell:
    def __init__(self) -> None:
        self.words = vec[i64]([0])

    def touch(self) -> None:
        self.words[0] += 1

    def run(self, hook: Callable[[], None]) -> None:
        hook()


class Hook:
    def fire(self, holder: "Holder") -> None:
        pass


class Resetting(Hook):
    def fire(self, holder: "Holder") -> None:
        holder.reset()


@mypyc_attr(allow_interpreted_subclasses=True)
class OpenHook:
    def fire(self) -> None:
        pass


@final
class Holder:
    def __init__(self) -> None:
        self.items = vec[i64]([0])
        self.rows = vec[vec[i64]]([vec[i64]([0])])
        self.cell = Cell()
        self.fixed: Final = Cell()

    def reset(self) -> None:
        self.items = vec[i64]([0])

    def reset_deeply(self, depth: i64) -> None:
        if depth > 0:
            self.reset_deeply(depth - 1)
        else:
            self.reset()

    def check(self, value: i64) -> None:
        if value < 0:
            raise ValueError(f"{value} is negative")

    def steps(self) -> Iterator[int]:
        yield 1
        self.reset()

    @property
    def resetting(self) -> i64:
        self.reset()
        return 0

    def store(self) -> None:
        """keeps:"""
        self.items[0] = 1
        self.rows[0][0] = 2

    def call(self) -> None:
        """keeps:"""
        self.cell.touch()

    def across_a_call_that_only_raises(self, value: i64) -> None:
        """keeps:"""
        items = self.items
        self.check(value)
        items[0] = 1

    def final_across_python(self, hook: Callable[[], None]) -> None:
        """keeps:"""
        self.fixed.run(hook)

    def across_python(self, hook: Callable[[], None]) -> None:
        """keeps: cell"""
        self.cell.run(hook)

    def across_an_assignment(self) -> i64:
        """keeps: items"""
        items = self.items
        self.items = vec[i64]()
        return items[0]

    def across_another_objects_assignment(self, other: "Holder") -> i64:
        """keeps: items"""
        items = self.items
        other.items = vec[i64]()
        return items[0]

    def across_recursion(self) -> i64:
        """keeps: items"""
        items = self.items
        self.reset_deeply(3)
        return items[0]

    def across_an_override(self, hook: Hook) -> i64:
        """keeps: items"""
        items = self.items
        hook.fire(self)
        return items[0]

    def across_an_unknown_override(self, hook: OpenHook) -> i64:
        """keeps: items"""
        items = self.items
        hook.fire()
        return items[0]

    def across_a_property(self) -> i64:
        """keeps: items"""
        items = self.items
        return items[self.resetting]

    def across_a_generator(self) -> i64:
        """keeps: items"""
        items = self.items
        for _step in self.steps():
            pass
        return items[0]

    def across_a_handler(self) -> i64:
        """keeps: items"""
        items = self.items
        try:
            self.check(-1)
        except ValueError:
            pass
        return items[0]

    def on_a_later_round(self) -> i64:
        """keeps: items"""
        items = self.items
        total: i64 = 0
        for _round in range(2):
            total += items[0]
            self.reset()
        return total

    def past_its_holder(self) -> i64:
        """keeps: words"""
        words = Cell().words
        return words[0]

    def past_its_holders_slot(self, other: Cell) -> i64:
        """keeps: words"""
        cell = self.cell
        cell.touch()
        words = cell.words
        self.cell = other
        return words[0]

    def past_its_holders_name(self, cell: Cell) -> i64:
        """keeps: words"""
        total: i64 = 0
        for _round in range(2):
            words = cell.words
            cell = Cell()
            total += words[0]
        return total

    def past_its_row(self, other: vec[i64]) -> i64:
        """keeps: item"""
        row = self.rows[0]
        self.rows[0] = other
        return row[0]

    def handed_on(self) -> None:
        """keeps: items"""
        self.items = append(self.items, 1)

    def returned(self) -> Cell:
        """keeps: cell"""
        return self.cell
'''

# mypy changes the settings of the garbage collector and the recursion limit.
LISTING = """
import sys
from pathlib import Path

from mypyc.ir.ops import DecRef, GetAttr, LoadMem

sys.path.append(sys.argv[1])
from building.extensions import translate

for function in translate([(["sample.py"], "group")], Path()).modules["sample"].functions:
    ops = [op for block in function.blocks for op in block.ops]
    loads = [op for op in ops if isinstance(op, GetAttr | LoadMem) and op.type.is_refcounted]
    released = {op.src for op in ops if isinstance(op, DecRef)}
    kept = [getattr(op, "attr", "item") for op in loads if not op.is_borrowed]
    print(function.name, sum(op.is_borrowed for op in released.intersection(loads)), *kept)
"""
CASES = {
    method.partition("(")[0]: method.partition("keeps:")[2].partition('"')[0].split()
    for method in SAMPLE.split("    def ")
    if "keeps:" in method
}


@pytest.fixture(scope="module")
def listing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("borrowing")
    (folder / "sample.py").write_text(SAMPLE, encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-c", LISTING, ROOT], cwd=folder, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return {name: rest for name, *rest in map(str.split, run.stdout.splitlines())}


def test_a_load_keeps_its_reference_exactly_where_the_value_could_be_freed(listing):
    assert {name: listing[name][1:] for name in CASES} == CASES


def test_a_borrowed_value_is_released_only_by_the_store_that_replaces_it(listing):
    assert {name for name in CASES if listing[name][0] != "0"} == {"past_its_row"}
