"""Constraints on values must also hold for variables that can have no bitset."""

import pytest

from tests.backends.flat_cases import check_enumeration, random_case
from tests.backends.flat_oracle import brute_force
from tests.native.audit import audit
from tests.native.audit_cases import dense_case
from unanim.backends.native import NativeBackend
from unanim.flat import NO_SOURCE, Row
from unanim.native.kernel.domains import MAX_FLAGS

ON_VALUES = ["all_different", "all_different_except", "cardinality", "table", "forbidden_table"]
ON_VALUES += ["regular", "lex"]


def stretched(flat, factor):
    """The same model with every value, but no count, multiplied by `factor`."""
    (row,) = flat.rows
    arguments = dict(row.arguments)
    counts = set(arguments.get("counts", []))
    if counts & set(arguments.get("variables", [])):
        return None
    for variable in set(range(flat.declared)) - counts:
        span = range(flat.lower[variable], flat.upper[variable] + 1)
        values = [factor * value for value in flat.values.get(variable, span)]
        flat.lower[variable], flat.upper[variable] = values[0], values[-1]
        if len(values) > 1:
            flat.values[variable] = values
    for name in {"offsets", "ignored", "values"} & set(arguments):
        arguments[name] = [factor * value for value in arguments[name]]
    if "rows" in arguments:
        arguments["rows"] = [[cell and factor * cell for cell in row] for row in arguments["rows"]]
    if "transitions" in arguments:
        moves = arguments["transitions"]
        arguments["transitions"] = [(state, factor * value, to) for state, value, to in moves]
    flat.rows = [Row(row.kind, arguments, NO_SOURCE)]
    return flat


def check(flat, seed, learns):
    expected, everything = brute_force(flat), list(range(flat.declared))
    check_enumeration(NativeBackend(), flat, expected, everything, options={"learning": False})
    if learns:
        audit(flat, seed, solutions=expected, dives=6)


@pytest.mark.parametrize("factor", [40, 10**6, 2**59])
@pytest.mark.parametrize("kind", ON_VALUES)
def test_values_far_apart(kind, factor):
    for seed in range(16):
        flat = stretched(
            dense_case(kind, 2 * seed) if seed < 4 else random_case(kind, seed), factor
        )
        if flat is not None:
            check(flat, seed, learns=factor < 2**37)


@pytest.mark.parametrize("kind", [*ON_VALUES, "inverse", "bin_packing"])
def test_no_value_literals_are_left(kind):
    def use_up_flags(builder):
        builder.domains.flag_count = MAX_FLAGS

    for seed in range(12):
        audit(dense_case(kind, seed), seed, prepare=use_up_flags, dives=9)
