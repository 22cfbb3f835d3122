"""Brings labelled operands to common axes. A label that does not match is an error.

Axes pair up by name. An axis that came with data, and whose name is not found, pairs up with the
one axis that has its labels. An axis also pairs up with a column of another, which looks it up.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import (
    ABSENT,
    Axis,
    Frame,
    Integers,
    Labels,
    cell_labels,
    checked_frame,
    listing,
    names_of,
    size_of,
    written,
)
from unanim.expressions.arrays.frames import Values

_ALIGN = "`array.align(data, fill=0)`"


class Operand(NamedTuple):
    axes: Frame | None
    values: Values
    title: str = "the other array"


class _Source(NamedTuple):
    """Labels along one of the common axes: its own, or those in one of its columns."""

    dimension: int
    name: str | None
    labels: Labels
    is_column: bool = False


class _Lookup(NamedTuple):
    """Positions on an operand's axis, for each cell of some common axes in rising order."""

    dimensions: tuple[int, ...]
    places: Integers


def goes_by_position(axes: Frame | None) -> bool:
    return axes is None or all(axis.is_numbering for axis in axes)


def align(operands: Sequence[Operand]) -> tuple[Frame | None, list[Values]]:
    """The common axes, and each operand's values laid out so that they broadcast to those."""
    labelled = [each for each in operands if each.axes is not None]
    for each in operands:
        if each.axes is None and each.values.ndim:
            _refuse_positions(each, labelled)
            labelled = []
    if not labelled:
        return None, [each.values for each in operands]
    if all(each.axes is labelled[0].axes for each in labelled):
        return labelled[0].axes, [each.values for each in operands]
    common: list[Axis] = []
    lookups = {}
    for at in sorted(range(len(operands)), key=lambda at: _rank(operands[at].axes or ())):
        lookups[at] = _Matcher(common, operands[at], strict=True).lookups()
    laid_out = [_gathered(each.values, lookups[at], common) for at, each in enumerate(operands)]
    return checked_frame(common), laid_out


def fitted(axes: Frame, operand: Operand, strict: bool = True, gaps: bool = False) -> Integers:
    """For each cell of these axes, the operand's cell, counted row after row.

    The result has length 1 along axes that the operand lacks. Unless `strict`, the operand may
    have more labels; with `gaps` it may have fewer, and those cells are `ABSENT`.
    """
    if operand.axes is None and operand.values.ndim:
        _refuse_positions(operand, [Operand(axes, operand.values, "the array")])
        return np.arange(operand.values.size).reshape(operand.values.shape)
    common = list(axes)
    lookups = _Matcher(common, operand, strict, gaps).lookups()
    if len(common) > len(axes):
        raise ModelError(
            f"{operand.title} runs along {names_of(common[len(axes) :])}, and the array only "
            f"along {names_of(axes)}"
        )
    # One more cell along each axis is where `ABSENT` points.
    cells = np.arange(operand.values.size).reshape(operand.values.shape)
    padded = np.pad(cells, (0, 1), constant_values=ABSENT) if cells.ndim and gaps else cells
    return _gathered(padded, lookups, common)


def spanned(axes: Frame, operand: Operand) -> list[int]:
    """The positions of those axes along which the operand varies."""
    if operand.axes is None:
        return list(range(len(axes) if operand.values.ndim else 0))
    lookups = _Matcher(list(axes), operand, strict=False, gaps=True).lookups()
    return sorted({at for each in lookups for at in each.dimensions})


def _refuse_positions(plain: Operand, labelled: list[Operand]) -> None:
    for other in labelled:
        if not goes_by_position(other.axes):
            raise ModelError(
                f"{other.title} has labels and {plain.title} has none, so they could only pair up "
                "by position: label it, as in `cp.array(values, {'day': days})`, or drop the "
                "labels with `.unlabelled()` or pandas' `.to_numpy()`"
            )


def _rank(axes: Frame) -> tuple[bool, bool]:
    """Operands that others are looked up by come first, and data comes last."""
    return any(axis.loose for axis in axes), not any(axis.columns for axis in axes)


def _gathered(values: Values, lookups: list[_Lookup], common: list[Axis]) -> Values:
    if not lookups:
        return values
    index = tuple(
        each.places.reshape([len(a) if at in each.dimensions else 1 for at, a in enumerate(common)])
        for each in lookups
    )
    return values[index]


class _Matcher:
    """Pairs one operand's axes with the common ones, to which it adds those that are new."""

    def __init__(self, common: list[Axis], operand: Operand, strict: bool, gaps: bool = False):
        self._common = common
        self._known = tuple(common)
        self._axes = operand.axes or ()
        self._title = operand.title
        self._strict = strict
        self._gaps = gaps
        self._used: list[_Source] = []

    def lookups(self) -> list[_Lookup]:
        found: dict[int, _Lookup] = {}
        # Names go first, so that an axis known by its labels cannot take a named one's partner.
        for by_labels in (False, True):
            for at, axis in enumerate(self._axes):
                sources = None if at in found else self._sources(axis, by_labels)
                if sources:
                    self._used += sources
                    found[at] = self._lookup(axis, sources)
        covered = len({source.dimension for source in self._used}) == len(self._known)
        for at, axis in enumerate(self._axes):
            if at not in found:
                if axis.loose and not covered:
                    raise ModelError(self._stranger(axis))
                found[at] = _Lookup((len(self._common),), np.arange(len(axis)))
                self._common.append(axis)
        lookups = [found[at] for at in range(len(self._axes))]
        if self._strict and len({each.dimensions for each in lookups}) < len(lookups):
            self._refuse_unused_cells(lookups)
        return lookups

    def _sources(self, axis: Axis, by_labels: bool) -> list[_Source] | None:
        """What gives the labels to look up on an axis: one source, or one for each level."""
        if axis.stacked:
            levels: list[_Source] = []
            for key in axis.keys:
                level = self._named(key, levels)
                if level is None and by_labels and axis.loose:
                    level = self._alike(key, axis.columns[key], levels)
                levels += [level] if level else []
            if len(levels) == len(axis.keys):
                return levels
            if not by_labels:
                return None
        source = self._named(axis.name, [])
        if source is None and by_labels and axis.loose:
            source = (
                self._numbered(axis)
                if axis.is_numbering
                else self._alike(axis.name, axis.labels, [])
            )
        elif source is None and by_labels and not axis.counts_from_zero:
            # Else the same things under two names would broadcast against each other.
            others = [each for each in self._free([]) if not self._may_be_alias(axis, each)]
            source = self._alike(axis.name, axis.labels, others)
        return [source] if source else None

    def _may_be_alias(self, axis: Axis, source: _Source) -> bool:
        known = self._known[source.dimension]
        is_borrowed = axis.borrowed or known.borrowed
        return is_borrowed and not source.is_column and not known.counts_from_zero

    def _numbered(self, axis: Axis) -> _Source | None:
        """A default index that happens to fit one of many axes is no evidence that it means it.

        It does mean an axis that runs along the rows of a table.
        """
        free = self._free([])
        rows = [
            each
            for each in free
            if not each.is_column
            and (self._known[each.dimension].columns or self._known[each.dimension].is_numbering)
        ]
        if not rows and len(self._known) > len(self._axes):
            return None
        others = [each for each in free if each.is_column or (rows and each not in rows)]
        return self._alike(None, axis.labels, others)

    def _free(self, taken: list[_Source]) -> list[_Source]:
        sources = [_Source(at, axis.name, axis.labels) for at, axis in enumerate(self._known)]
        for at, axis in enumerate(self._known):
            sources += [_Source(at, name, column, True) for name, column in axis.columns.items()]
        used = {each[:2] for each in self._used + taken}
        return [source for source in sources if source[:2] not in used]

    def _named(self, name: str | None, taken: list[_Source]) -> _Source | None:
        return next((each for each in self._free(taken) if name and each.name == name), None)

    def _alike(self, name: str | None, labels: Labels, taken: list[_Source]) -> _Source | None:
        """The axis with these labels; failing that the nearest, whose mismatch is then reported."""
        own = set(labels)
        scores = []
        for source in self._free(taken):
            if source.is_column and source.name not in self._known[source.dimension].keys:
                continue
            theirs = set(source.labels)
            if own & theirs or own == theirs:
                fits = own == theirs, self._gaps and own < theirs, own > theirs
                scores.append(((*fits, 0 if any(fits) else len(own & theirs)), source))
        best = max((score for score, _ in scores), default=())
        nearest = [source for score, source in scores if score == best]
        if len(nearest) > 1 and (any(best[:3]) or not self._strict):
            raise ModelError(
                f"the labels {listing(dict.fromkeys(labels))} of {self._title} fit the axes "
                f"{listing(source.name for source in nearest)} alike: give its index one of those "
                f"names{f' in place of {name!r}' if name else ''}, as with `.rename_axis`"
            )
        return nearest[0] if nearest else None

    def _lookup(self, axis: Axis, sources: list[_Source]) -> _Lookup:
        dimensions = tuple(sorted({source.dimension for source in sources}))
        wanted: Sequence[Hashable] = sources[0].labels
        if len(sources) > 1:
            grid = np.indices([len(self._known[at]) for at in dimensions])
            parts = (
                map(
                    each.labels.__getitem__, grid[dimensions.index(each.dimension)].ravel().tolist()
                )
                for each in sources
            )
            wanted = list(zip(*parts, strict=True))
        elif wanted is axis.labels or wanted == axis.labels:
            return _Lookup(dimensions, np.arange(len(axis)))
        place_of = axis.places.get
        places = np.array([place_of(label, ABSENT) for label in wanted], np.int64)
        missing = [] if self._gaps else np.flatnonzero(places == ABSENT).tolist()
        extra = np.setdiff1d(np.arange(len(axis)), places).tolist() if self._strict else []
        if missing or extra:
            faults = [f"lacks {listing(dict.fromkeys(wanted[at] for at in missing))}"] * bool(
                missing
            )
            faults += [f"has the extra {listing(axis.labels[at] for at in extra)}"] * bool(extra)
            along = ", ".join(repr(each.name) if each.name else "the index" for each in sources)
            raise ModelError(
                f"the labels along {along} differ: {self._title} {' and '.join(faults)}. Mend the "
                f"data, narrow the array with `.sel`, or fit one to the other with {_ALIGN}"
            )
        return _Lookup(dimensions, places)

    def _refuse_unused_cells(self, lookups: list[_Lookup]) -> None:
        """Looking up two axes by the columns of one can pass over cells whose labels all occur."""
        cells = np.arange(size_of(self._axes)).reshape([len(axis) for axis in self._axes])
        if not self._gaps and cells.size:
            for cell in np.setdiff1d(cells, _gathered(cells, lookups, self._common))[:1].tolist():
                raise ModelError(
                    f"{self._title} has the extra cell {written(cell_labels(self._axes, cell))}, "
                    "for which the array has no row: to pass over such cells write "
                    "`array.align(data)`"
                )

    def _stranger(self, axis: Axis) -> str:
        if axis.is_numbering:
            return (
                f"{self._title} is only numbered from 0, and the array runs along "
                f"{names_of(self._known)}: index it by those labels, as with `.set_index`"
            )
        known = "; ".join(f"{each.name!r} has {listing(each.labels)}" for each in self._known)
        return (
            f"the labels {listing(axis.labels)} of {self._title} fit no axis of the array ({known})"
            ". To add them as a new axis, name it: `cp.array(data, [name])`"
        )
