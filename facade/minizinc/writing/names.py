"""MiniZinc identifiers for a model's variables, and their declarations."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import product

from unanim.expressions.arrays.axes import axes_of, text
from unanim.expressions.variables import VariableTable
from unanim.minizinc.writing.floats import float_limits, float_type
from unanim.support.text import escaped

AUXILIARY = "aux_"

# Keywords, and the names that MiniZinc's standard library declares.
_RESERVED = """
    ann annotation any array bool case constraint default diff div else elseif endif enum false
    float function if in include infinity int intersect let list maximize minimize mod not of op opt
    output par predicate record satisfy set solve string subset superset symdiff test then true
    tuple type union var variant_record where xor
    add_to_output annotated_expression anti_first_fail array_check_form bounds bounds_propagation
    cache_result complete ctx_mix ctx_neg ctx_pos ctx_root debug_mode dom_w_deg domain
    domain_change_constraint domain_propagation empty_annotation first_fail impact indomain
    input_order is_defined_var is_reverse_map largest max_regret maybe_partial most_constrained
    no_cse no_output occurrence output_only output_var restart_none smallest value_propagation
    var_is_introduced
"""
_RESERVED_WORDS = frozenset(_RESERVED.split())
_RESERVED_STARTS = (
    AUXILIARY,
    "X_INTRODUCED",
    "mzn_",
    "unanim_",
    "fzn_",
    "indomain_",
    "outdomain_",
    "promise_",
)


def comment(text: object) -> str:
    """A comment that the text cannot end."""
    return f"% {escaped(str(text))}"


def domain(lower: int, upper: int, values: list[int] | None) -> str:
    return f"{{{', '.join(map(str, values))}}}" if values else f"{lower}..{upper}"


def _is_usable(name: str | None) -> bool:
    return (
        name is not None
        and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) is not None
        and name not in _RESERVED_WORDS
        and not name.startswith(_RESERVED_STARTS)
    )


def _nearest(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = re.sub(r"\W+", "_", letters).strip("_")
    return next(each for each in (stem, f"{stem}_", f"v_{stem}") if _is_usable(each))


def _identifiers(table: VariableTable) -> Iterator[str]:
    """One for each declaration. A user's name that can stay as it is always does."""
    unclaimed = {name for name, _, _ in table.declarations if _is_usable(name)}
    taken = set(unclaimed)
    for start, (name, _, _) in zip(table.starts, table.declarations, strict=True):
        if name is not None and name in unclaimed:
            unclaimed.remove(name)
            yield name
            continue
        identifier = _nearest(name) if name else f"v{start}"
        while identifier in taken:
            identifier += f"_{start}"
        taken.add(identifier)
        yield identifier


class Names:
    """Arrays keep their shape, and count from 0."""

    def __init__(self, table: VariableTable) -> None:
        self._table = table
        self._identifiers = list(_identifiers(table))
        self.of_variable: list[str] = []
        self.booleans: set[int] = set()
        self._arrays: dict[tuple[int, int], str] = {}
        for identifier, (_, shape, boolean) in zip(
            self._identifiers, table.declarations, strict=True
        ):
            start = len(self.of_variable)
            indices = product(*map(range, _dimensions(shape))) if math.prod(shape) else ()
            self.of_variable += [f"{identifier}{list(index) or ''}" for index in indices]
            if boolean:
                self.booleans.update(range(start, len(self.of_variable)))
            if shape:
                whole = identifier if len(shape) == 1 else f"array1d({identifier})"
                self._arrays[start, len(self.of_variable)] = whole

    def whole_array(self, ids: list[int]) -> str | None:
        """The declared array that holds just these variables, where index sets do not matter."""
        if ids and ids == list(range(ids[0], ids[0] + len(ids))):
            return self._arrays.get((ids[0], ids[-1] + 1))
        return None

    def listed(self, ids: list[int]) -> str:
        return self.whole_array(ids) or f"[{', '.join(self.of_variable[id] for id in ids)}]"

    def declarations(self, shown: list[int] | None) -> Iterator[str]:
        """Only the `shown` variables, by default all, tell solutions apart."""
        table = self._table
        left = set(range(len(table.lower)) if shown is None else shown)
        limits: list[str] = []
        for place, identifier in enumerate(self._identifiers):
            name, shape, boolean = table.declarations[place]
            ids = range(table.starts[place], table.starts[place] + math.prod(shape))
            if not ids:
                continue
            lower, upper = table.lower[ids.start : ids.stop], table.upper[ids.start : ids.stop]
            low, high = min(lower), max(upper)
            kind = "var bool" if boolean else f"var {domain(low, high, table.values.get(ids[0]))}"
            if ids[0] in table.reals:
                bounds = [table.reals[id] for id in ids]
                kind = float_type(bounds)
                limits += float_limits(self.of_variable[ids.start : ids.stop], bounds)
            if shape:
                sets = ", ".join(f"0..{length - 1}" for length in _dimensions(shape))
                kind = f"array[{sets}] of {kind}"
            is_shown = left.issuperset(ids)
            if is_shown:
                left.difference_update(ids)
            remarks = [name] if name and name != identifier else []
            remarks += [f"{code} = {value!r}" for code, value in table.named_values(ids[0]).items()]
            for axis in axes_of(shape) or ():
                yield comment(f"{axis.name}, from 0: {', '.join(map(text, axis.labels))}")
            remark = f"  {comment(', '.join(remarks))}" if remarks else ""
            yield f"{kind}: {identifier}{' :: add_to_output' * is_shown};{remark}"
            for id, first, last in zip(ids, lower, upper, strict=True):
                if (first, last) != (low, high):
                    yield f"constraint {self.of_variable[id]} in {first}..{last};"
        yield from limits
        if left or shown == []:
            # With its value in the declaration, MiniZinc would output whole arrays to compute it.
            cells = [self.of_variable[id] for id in sorted(left)] or ["0"]
            yield f"array[1..{len(cells)}] of var int: {AUXILIARY}shown :: add_to_output;"
            yield f"constraint {AUXILIARY}shown = [{', '.join(cells)}];"


def _dimensions(shape: tuple[int, ...]) -> tuple[int, ...]:
    """MiniZinc prints arrays of at most six dimensions."""
    return shape if len(shape) <= 6 else (math.prod(shape),)
