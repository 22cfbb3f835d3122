"""Moves of single decisions, and of stretches along the axes of an array."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.moves.base import Context, Move
from unanim.native.local.moves.families import Family

PARTNERS_TRIED: Final = 8
VALUES_SCANNED: Final = 256
NEARBY: Final = 3
SHORT: Final = 4
LONG: Final = 64


@final
class Change(Move):
    def make(self, variable: i64, value: i64) -> None:
        self.evaluator.assign(variable, value)


@final
class Displace(Move):
    """Takes a value from a decision that holds it in a tally, and gives that the old one."""

    def make(self, variable: i64, value: i64) -> None:
        context = self.context
        if self.family.is_permuted and not context.is_aimed:
            value = self._safe_value(variable, value)
        holder = context.holder(variable, value)
        if holder == NONE:
            self.evaluator.assign(variable, value)
        else:
            context.exchange(variable, holder)

    def _safe_value(self, variable: i64, value: i64) -> i64:
        """One, if it is soon found, whose swap clashes in no other tally (Minton et al. 1992)."""
        context = self.context
        evaluator = self.evaluator
        base = context.families.holder_bases[variable]
        lower = context.graph.lower[variable]
        span = context.graph.upper[variable] - lower + 1
        trial = value
        for _attempt in range(min(span, i64(VALUES_SCANNED))):
            if not evaluator.would_clash(variable, trial, base):
                holder = context.holder(variable, trial)
                if holder == NONE or not evaluator.would_clash(
                    holder, evaluator.values[variable], base
                ):
                    return context.graph.nearest(variable, trial)
            trial = lower + self.random.below(span)
        return value


class AxisMove(Move):
    def __init__(self, context: Context, family: Family, axis: i64, reach: i64) -> None:
        super().__init__(context, family)
        self.axis = axis
        self.stride = family.strides[axis]
        self.length = family.shape[axis]
        self.reach = min(reach, self.length - 1)
        """How far along the axis it may go."""

    def partner(self, variable: i64, value: i64) -> i64:
        """The cell of another decision on the variable's line: one with another value, and if the
        move is aimed, with that value if it is soon found.
        """
        context = self.context
        values = self.evaluator.values
        cell = context.families.cell_of[variable]
        own = self.family.coordinate(cell, self.axis)
        first = max(own - self.reach, 0)
        count = min(own + self.reach, self.length - 1) - first
        found: i64 = NONE
        for _attempt in range(i64(PARTNERS_TRIED)):
            place = first + self.random.below(count)
            other_cell = cell + (place + i64(place >= own) - own) * self.stride
            other = self.family.cells[other_cell]
            self.evaluator.work += 3
            if other != NONE and values[other] != values[variable]:
                found = other_cell
                if not context.is_aimed or values[other] == value:
                    break
        return found

    def stretch(self, cell: i64) -> tuple[i64, i64]:
        """The first cell and the length of a stretch of at least two that holds this cell."""
        own = self.family.coordinate(cell, self.axis)
        count = 2 + self.random.below(self.reach)
        if self.reach > SHORT:
            count = min(count, 2 + self.random.below(self.reach))
        first = max(0, min(own - self.random.below(count), self.length - count))
        return cell + (first - own) * self.stride, count


@final
class Swap(AxisMove):
    def make(self, variable: i64, value: i64) -> None:
        cell = self.partner(variable, value)
        if cell != NONE:
            self.context.exchange(variable, self.family.cells[cell])


@final
class LayerSwap(AxisMove):
    """Two cells exchange their values in all arrays of this shape, as with a start and a length."""

    def make(self, variable: i64, value: i64) -> None:
        own = self.context.families.cell_of[variable]
        cell = self.partner(variable, value)
        if cell != NONE:
            for cells in self.family.layers:
                self.context.exchange(cells[own], cells[cell])


@final
class LayerChange(Move):
    """The variable changes, and so does its cell in another array of this shape."""

    def make(self, variable: i64, value: i64) -> None:
        context = self.context
        layers = self.family.layers
        other = layers[self.random.below(len(layers))][context.families.cell_of[variable]]
        if other != NONE and other != variable and context.graph.is_open(other):
            opposite = self.evaluator.values[other] + self.evaluator.values[variable] - value
            is_opposite = self.random.below(2) == 0 and context.graph.allows(other, opposite)
            context.take(other, opposite if is_opposite else context.blame.other_value(other))
        context.take(variable, value)


@final
class Transfer(AxisMove):
    """What one decision gains, another on its line loses."""

    def make(self, variable: i64, value: i64) -> None:
        context = self.context
        values = self.evaluator.values
        cell = context.families.cell_of[variable]
        own = self.family.coordinate(cell, self.axis)
        first = max(own - self.reach, 0)
        count = min(own + self.reach, self.length - 1) - first + 1
        change = value - values[variable]
        if not context.is_aimed and self.random.below(4) > 0:
            change = 1 if change > 0 else -1
        for _attempt in range(i64(PARTNERS_TRIED)):
            other = self.family.cells[cell + (first + self.random.below(count) - own) * self.stride]
            self.evaluator.work += 3
            if other != NONE and other != variable:
                is_able = context.graph.allows(other, values[other] - change)
                if is_able and context.graph.allows(variable, values[variable] + change):
                    self.evaluator.assign(other, values[other] - change)
                    self.evaluator.assign(variable, values[variable] + change)
                    return


@final
class BlockSwap(AxisMove):
    """Two rows of an array exchange a stretch, as two nurses exchange some days."""

    def __init__(
        self, context: Context, family: Family, axis: i64, reach: i64, across: i64
    ) -> None:
        super().__init__(context, family, axis, reach)
        self.across = AxisMove(context, family, across, family.shape[across])

    def make(self, variable: i64, value: i64) -> None:
        cell = self.context.families.cell_of[variable]
        partner = self.across.partner(variable, value)
        if partner == NONE:
            return
        first, count = self.stretch(cell)
        cells = self.family.cells
        for step in range(count):
            own = first + step * self.stride
            self.context.exchange(cells[own], cells[own + partner - cell])


@final
class Fill(AxisMove):
    """A stretch takes one value."""

    def make(self, variable: i64, value: i64) -> None:
        first, count = self.stretch(self.context.families.cell_of[variable])
        for step in range(count):
            self.context.offer(self.family.cells[first + step * self.stride], value)


@final
class Rotate(AxisMove):
    """The value at one end of a stretch goes to the other, and those between move up."""

    def make(self, variable: i64, value: i64) -> None:
        cell, count = self.stretch(self.context.families.cell_of[variable])
        stride = self.stride
        if self.random.below(2) == 0:
            cell += (count - 1) * stride
            stride = -stride
        cells = self.family.cells
        values = self.evaluator.values
        last = cells[cell + (count - 1) * stride]
        if last == NONE:
            return
        carried = values[last]
        for step in range(count):
            member = cells[cell + step * stride]
            if member != NONE:
                old = values[member]
                self.context.offer(member, carried)
                carried = old
        self.evaluator.work += 2 * count


@final
class Reverse(AxisMove):
    def make(self, variable: i64, value: i64) -> None:
        first, count = self.stretch(self.context.families.cell_of[variable])
        cells = self.family.cells
        last = first + (count - 1) * self.stride
        for step in range(count >> 1):
            self.context.exchange(
                cells[first + step * self.stride], cells[last - step * self.stride]
            )
