"""Many indexings of one list or table, in linear memory. Each waits until its index is fixed."""

from typing import Any, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.support.buffers import Stack


@final
class LateElements(Propagator):
    """`results[i] == variables[indices[i]]`, on bounds, for the indices that are fixed.

    Each variable has a list in cells of the indices that are fixed to it, so that an event costs
    only as much as the equations that it concerns.
    """

    def __init__(
        self, engine: Engine, variables: vec[i64], indices: vec[i64], results: vec[i64]
    ) -> None:
        domains = engine.domains
        super().__init__(domains, CHEAP, 4)
        self.variables = variables
        self.indices = indices
        self.results = results
        self.first_cell = len(domains.cells)
        """For each index the next in its list, and then for each variable the first, plus 2.
        A list ends with 1, and an index that is in none has 0."""
        self.due = Stack()
        engine.add(self)
        for number in range(len(indices)):
            domains.new_cell(0)
            self.due.push(number)
            if not domains.is_fixed(indices[number]):
                engine.watch_fixing(indices[number], self, number)
            engine.watch_lower(results[number], self, number)
            engine.watch_lower(results[number] ^ 1, self, number)
        for place in range(len(variables)):
            domains.new_cell(1)
            engine.watch_lower(variables[place], self, len(indices) + place)
            engine.watch_lower(variables[place] ^ 1, self, len(indices) + place)

    def notify(self, tag: i64, gain: i64) -> bool:
        if tag < len(self.indices):
            if not self.domains.is_fixed(self.indices[tag]):
                return False
            self.due.push(tag)
            return True
        number = self.domains.cells[self.first_cell + tag] - 2
        while number >= 0:
            self.due.push(number)
            number = self.domains.cells[self.first_cell + number] - 2
        return self.due.size > 0

    def cancel(self) -> None:
        self.due.clear()

    def propagate(self) -> bool:
        domains = self.domains
        while self.due.size > 0:
            number = self.due.pop()
            index = self.indices[number]
            if not domains.is_fixed(index):
                continue
            place = domains.lower(index)
            if domains.cells[self.first_cell + number] == 0:
                head = self.first_cell + len(self.indices) + place
                domains.set_cell(self.first_cell + number, domains.cells[head])
                domains.set_cell(head, number + 2)
            item = self.variables[place]
            result = self.results[number]
            domains.work += 8
            for sign in range(2):
                if not self._raise(index, item ^ sign, result ^ sign):
                    return False
                if not self._raise(index, result ^ sign, item ^ sign):
                    return False
        return True

    def _raise(self, index: i64, source: i64, target: i64) -> bool:
        domains = self.domains
        least = domains.lower(source)
        if least <= domains.lower(target):
            return True
        domains.begin_reason()
        domains.because_fixed(index)
        domains.because_lower(source, least)
        return domains.set_lower(target, least, domains.end_reason())


@final
class LateLookups(Propagator):
    """`results[i] == table[rows[i], columns[indices[i]]]`, for the indices that are fixed."""

    def __init__(
        self,
        engine: Engine,
        table: Any,
        rows: list[int],
        columns: list[int],
        indices: vec[i64],
        results: vec[i64],
    ) -> None:
        super().__init__(engine.domains, CHEAP, 4)
        self.table = table
        self.rows = rows
        self.columns = columns
        self.indices = indices
        self.results = results
        self.due = Stack()
        engine.add(self)
        for number in range(len(indices)):
            if engine.domains.is_fixed(indices[number]):
                self.due.push(number)
            else:
                engine.watch_fixing(indices[number], self, number)

    def notify(self, tag: i64, gain: i64) -> bool:
        self.due.push(tag)
        return True

    def cancel(self) -> None:
        self.due.clear()

    def propagate(self) -> bool:
        domains = self.domains
        while self.due.size > 0:
            number = self.due.pop()
            index = self.indices[number]
            value: i64 = int(self.table[self.rows[number], self.columns[domains.lower(index)]])
            domains.work += 30
            domains.begin_reason()
            domains.because_fixed(index)
            if not domains.fix(self.results[number], value, domains.end_reason()):
                return False
        return True


def _indices(builder: Builder, indices: list[int], count: i64) -> vec[i64]:
    variables = builder.variables(indices)
    for variable in variables:
        builder.require(builder.domains.set_lower(variable, 0, NO_REASON))
        builder.require(builder.domains.set_upper(variable, count - 1, NO_REASON))
    return variables


def post_elements(
    builder: Builder, variables: list[int], indices: list[int], results: list[int]
) -> None:
    within = _indices(builder, indices, len(variables))
    LateElements(builder.engine, builder.variables(variables), within, builder.variables(results))


def post_lookups(
    builder: Builder,
    table: Any,
    rows: list[int],
    columns: list[int],
    indices: list[int],
    results: list[int],
) -> None:
    within = _indices(builder, indices, len(columns))
    LateLookups(builder.engine, table, rows, columns, within, builder.variables(results))
