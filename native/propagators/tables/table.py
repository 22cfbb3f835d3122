"""Posts tables of allowed and of forbidden rows."""

from itertools import product
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import MAX_TRACKED_SPAN
from unanim.native.kernel.literals import TRUE, at_least, at_most, fits_literal, negation
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.loading.codes import code_of, coded
from unanim.native.loading.flags import FLAGGED_SPAN
from unanim.native.propagators.tables.compact_table import CompactTable
from unanim.native.propagators.tables.row_sets import Supports

MAX_COMPLEMENT: Final = 1 << 18
MOST_PAIRS: Final = 1024
"""A table of two variables that have no more pairs of values becomes clauses."""


def post_table(builder: Builder, variables: list[int], rows: list[list[int | None]]) -> None:
    if not rows:
        builder.feasible = False
        return
    if len(variables) == 2 and _fits_clauses(builder, builder.variables(variables)):
        for column in range(2):
            _add_supports(builder, builder.variables(variables), rows, column)
        return
    supports = shared_supports(builder, rows)
    members = vec[i64]()
    values: list[list[int]] = []
    for column in range(len(variables)):
        listed = supports.values[column]
        is_closed = supports.is_empty(supports.wildcards[column])
        member, names = table_variable(builder, variables[column], listed, is_closed)
        members = append(members, member)
        values.append(names)
    CompactTable(builder.engine, members, values, supports)


def _fits_clauses(builder: Builder, pair: vec[i64]) -> bool:
    domains = builder.domains
    pairs = 1
    for member in pair:
        pairs *= int(domains.upper(member)) - int(domains.lower(member)) + 1
    if not domains.learning or pairs > min(MOST_PAIRS, builder.spare_tuples):
        return False
    return domains.flag(pair[0]) and domains.flag(pair[1])


def _add_supports(
    builder: Builder, pair: vec[i64], rows: list[list[int | None]], column: int
) -> None:
    """Each value of the column implies one of its partners (Gent 2002)."""
    domains = builder.domains
    member, other = pair[column], pair[1 - column]
    builder.settings.pace(len(rows))
    partners: dict[int | None, set[int | None]] = {}
    for row in rows:
        partners.setdefault(row[column], set()).add(row[1 - column])
    anyones = partners.get(None, set())
    choices = builder.values_of(other)
    for value in builder.values_of(member):
        allowed = partners.get(value, set()) | anyones
        kept = [each for each in choices if each in allowed]
        if None in allowed or len(kept) == len(choices):
            continue
        builder.spare_tuples -= 1
        clause: list[int] = [negation(domains.equals(member, value))]
        if len(kept) == len(choices) - 1:
            clause += [
                negation(domains.equals(other, each)) for each in choices if each not in allowed
            ]
        else:
            clause += [domains.equals(other, each) for each in kept]
        builder.add_clause(clause)


def shared_supports(builder: Builder, rows: list[list[int | None]]) -> Supports:
    key = ("table", len(rows), tuple(rows[0]), tuple(rows[len(rows) // 2]), tuple(rows[-1]))
    known: Supports | None = builder.settings.tables.get(key)
    if known is not None and known.rows == rows:
        return known
    supports = Supports(rows)
    for column in range(len(rows[0])):
        builder.settings.checkpoint()
        supports.add_column(column)
    builder.settings.tables[key] = supports
    return supports


def table_variable(
    builder: Builder, variable: int, values: list[int], is_closed: bool
) -> tuple[i64, list[int]]:
    """A narrow variable for a column, and its names for the column's sorted `values`.

    `is_closed` says that the variable can take no other value.
    """
    domains = builder.domains
    member = builder.variable(variable)
    if is_closed:
        builder.require(domains.set_lower(member, values[0], NO_REASON))
        builder.require(domains.set_upper(member, values[-1], NO_REASON))
    span = max(MAX_TRACKED_SPAN if domains.is_tracked(member) else FLAGGED_SPAN, 2 * len(values))
    lower = domains.lower(member)
    if fits_literal(lower) and domains.upper(member) - lower < span and domains.track(member, span):
        return member, values
    code = coded(builder, variable, values)
    names = [code_of(values, value) for value in values]
    if is_closed:
        builder.restrict(code, names)
    return code, names


def post_forbidden_table(
    builder: Builder, variables: list[int], rows: list[list[int | None]]
) -> None:
    """Clauses prune less than a table of the other rows, but are faster unless it is shorter."""
    domains = builder.domains
    members = builder.variables(variables)
    tuples = 1
    for member in members:
        tuples *= int(domains.upper(member)) - int(domains.lower(member)) + 1
    if tuples > min(2 * len(rows), MAX_COMPLEMENT) or any(None in row for row in rows):
        _add_clauses(builder, variables, rows)
        return
    ranges = [range(domains.lower(member), domains.upper(member) + 1) for member in members]
    allowed = set(product(*ranges))
    for row in rows:
        allowed.discard(tuple(row))
    post_table(builder, variables, [list(row) for row in sorted(allowed)])


def _add_clauses(builder: Builder, variables: list[int], rows: list[list[int | None]]) -> None:
    """One clause for each row."""
    domains = builder.domains
    clauses: list[list[int]] = [[] for _row in rows]
    for column in range(len(variables)):
        builder.settings.checkpoint()
        cells = [row[column] for row in rows]
        values = sorted([cell for cell in set(cells) if cell is not None])
        member, names = table_variable(builder, variables[column], values, False)
        has_flags = domains.flag(member)
        escapes: dict[int | None, list[int]] = {None: []}
        for rank in range(len(values)):
            name = names[rank]
            if not domains.contains(member, name):
                escapes[values[rank]] = [TRUE]
            elif has_flags:
                escapes[values[rank]] = [negation(domains.equals(member, name))]
            else:
                escapes[values[rank]] = [at_most(member, name - 1), at_least(member, name + 1)]
        for number in range(len(rows)):
            clauses[number] += escapes[cells[number]]
    for number in range(len(clauses)):
        if number % 4096 == 4095:
            builder.settings.checkpoint()
        builder.add_clause(clauses[number])
