"""Items in bins, in a knapsack and on a plane."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import combinations
from operator import add

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.resources.scheduling import (
    Presence,
    non_negative,
    presence_option,
    present_items,
)
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, flat_items, integers, limit_on, one_each
from unanim.expressions.arrays import side_by_side
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_expression
from unanim.flat import Row

Sizes = tuple[int, ...]


def _constants(values: object, count: int, what: str) -> Sizes:
    return integers(one_each(values, count, what))


class BinPacking(GlobalConstraint):
    """Item `i` goes in bin `bins[i]`, and the sizes in bin `b` add up to `loads[b]`.

    With `at_most`, they may also add up to less, so that `loads` are the bins' capacities.
    """

    name = "bin_packing"

    def __call__(
        self, bins: object, sizes: object, loads: object, *, at_most: bool = False
    ) -> BoolExpr:
        bins, sizes = side_by_side(bins, sizes)
        items = expressions(bins)
        constants = _constants(sizes, len(items), "sizes")
        if min(constants, default=0) < 0:
            raise ModelError(
                f"the sizes of `bin_packing` cannot be negative, as {min(constants)} is"
            )
        if not at_most:
            return self.node(items, constants, expressions(loads))
        total = [as_expression(sum(constants))]
        limits = [limit_on(total, load) for load in flat_items(loads)]
        return self.node(items, constants, limits, at_most=True)

    def check(self, bins: list[int], sizes: Sizes, loads: list[int], at_most: bool = False) -> bool:
        room = loads[:]
        for place, size in zip(bins, sizes, strict=True):
            if not 0 <= place < len(room):
                return False
            room[place] -= size
        return all(left >= 0 if at_most else left == 0 for left in room)

    def restricted(
        self,
        context: Context,
        bins: list[Expr],
        sizes: Sizes,
        loads: list[Expr],
        at_most: bool = False,
    ) -> tuple[object, ...]:
        places = [context.within(place, 0, len(loads) - 1) for place in bins]
        return places, sizes, non_negative(context, loads)

    def row(
        self,
        context: Context,
        bins: list[Expr],
        sizes: Sizes,
        loads: list[Expr],
        at_most: bool = False,
    ) -> Row | None:
        if at_most or not bins or len(loads) < 2:
            return None
        return context.row(
            "bin_packing",
            bins=context.variables(bins),
            sizes=list(sizes),
            loads=context.variables(loads),
        )

    def decompose(
        self,
        context: Context,
        bins: list[Expr],
        sizes: Sizes,
        loads: list[Expr],
        at_most: bool = False,
    ) -> Iterator[BoolExpr]:
        if at_most and context.posted:
            exact = [context.int_var(0, min(load.upper, sum(sizes))) for load in loads]
            yield from (filled <= load for filled, load in zip(exact, loads, strict=True))
            yield self(bins, sizes, exact)
            return
        context.reserve(len(bins) * len(loads))
        for number, load in enumerate(loads):
            filled = logic.sum(
                size * (place == number) for place, size in zip(bins, sizes, strict=True)
            )
            yield filled <= load if at_most else filled == load
        if context.posted:
            yield logic.sum(loads) == sum(sizes)


class Knapsack(GlobalConstraint):
    """No count is negative, and the items taken have in all that `weight` and that `profit`."""

    name = "knapsack"

    def __call__(
        self, counts: object, weights: object, profits: object, weight: Operand, profit: Operand
    ) -> BoolExpr:
        counts, weights, profits = side_by_side(counts, weights, profits)
        items = expressions(counts)
        return self.node(
            items,
            _constants(weights, len(items), "weights"),
            _constants(profits, len(items), "profits"),
            as_expression(weight),
            as_expression(profit),
        )

    def check(
        self, counts: list[int], weights: Sizes, profits: Sizes, weight: int, profit: int
    ) -> bool:
        for count, each_weight, each_profit in zip(counts, weights, profits, strict=True):
            weight -= count * each_weight
            profit -= count * each_profit
        return weight == profit == 0 and min(counts, default=0) >= 0

    def decompose(
        self,
        context: Context,
        counts: list[Expr],
        weights: Sizes,
        profits: Sizes,
        weight: Expr,
        profit: Expr,
    ) -> Iterator[BoolExpr]:
        yield from (count >= 0 for count in counts if count.lower < 0)
        for each, total in ((weights, weight), (profits, profit)):
            yield logic.sum(n * count for n, count in zip(each, counts, strict=True)) == total


class NoOverlap2D(GlobalConstraint):
    """No two boxes share any area. A negative size makes it false."""

    name = "no_overlap_2d"

    def __call__(
        self, xs: object, ys: object, widths: object, heights: object, *, present: object = None
    ) -> BoolExpr:
        xs, ys, widths, heights, present = side_by_side(xs, ys, widths, heights, present)
        lefts = expressions(xs)
        others = {"ys": ys, "widths": widths, "heights": heights}
        rest = [one_each(values, len(lefts), what) for what, values in others.items()]
        return self.node(lefts, *rest, **presence_option(present, len(lefts)))

    def check(
        self,
        xs: list[int],
        ys: list[int],
        widths: list[int],
        heights: list[int],
        present: list[int] | None = None,
    ) -> bool:
        """A line sweeps along x; the boxes that it crosses must be apart along y."""
        if min(widths + heights, default=0) < 0:
            return False
        events = [
            (x, begins, ys[k], ys[k] + heights[k])
            for k in present_items(len(xs), present)
            if widths[k] and heights[k]
            for x, begins in ((xs[k], True), (xs[k] + widths[k], False))
        ]
        crossed: list[tuple[int, int]] = []
        for _, begins, bottom, top in sorted(events):
            at = bisect_left(crossed, (bottom, top))
            if not begins:
                del crossed[at]
            elif (at and crossed[at - 1][1] > bottom) or (
                at < len(crossed) and crossed[at][0] < top
            ):
                return False
            else:
                crossed.insert(at, (bottom, top))
        return True

    def restricted(
        self,
        context: Context,
        xs: list[Expr],
        ys: list[Expr],
        widths: list[Expr],
        heights: list[Expr],
        present: Presence = None,
    ) -> tuple[object, ...]:
        """An absent box becomes one of no width."""
        widths = non_negative(context, widths)
        if present is not None:
            pairs = zip(present, widths, strict=True)
            widths = [context.simple(logic.if_then_else(flag, width, 0)) for flag, width in pairs]
        return xs, ys, widths, non_negative(context, heights)

    def row(self, context: Context, *sides: list[Expr], present: Presence = None) -> Row | None:
        if len(sides[0]) < 2:
            return None
        xs, ys, widths, heights = map(context.variables, sides)
        return context.row("no_overlap_2d", xs=xs, ys=ys, widths=widths, heights=heights)

    def decompose(
        self, context: Context, *sides: list[Expr], present: Presence = None
    ) -> Iterator[BoolExpr]:
        xs, ys, widths, heights = sides
        context.reserve(2 * len(xs) ** 2)
        flat = [
            [size == 0 for size in box if size.lower == 0]
            for box in zip(widths, heights, strict=True)
        ]
        rights, tops = list(map(add, xs, widths)), list(map(add, ys, heights))
        for i, j in combinations(range(len(xs)), 2):
            apart = [rights[i] <= xs[j], rights[j] <= xs[i], tops[i] <= ys[j], tops[j] <= ys[i]]
            yield logic.any(flat[i] + flat[j] + apart)


bin_packing = BinPacking()
knapsack = Knapsack()
no_overlap_2d = NoOverlap2D()
