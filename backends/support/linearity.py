"""Tells the models on which a solver for integer programs is worth a try."""

from itertools import pairwise

from unanim.flat import NOT_EQUAL, UNGUARDED, FlatModel, Row

LEAST_LINEAR_SHARE = 0.6
LONGEST_SHORT_SUM = 3
"""Of such sums alone, a relaxation proves little more than propagation does."""
_CHEAP_KINDS = ("absolute", "maximum", "minimum", "product")
"""They take a few rows for each operand. Other kinds take about as many for each of its values."""
_WIDEST_COUNTED = 1000


def is_mostly_linear(flat: FlatModel) -> bool:
    """Whether plain sums would make up most of the matrix."""
    if flat.guides:
        return False
    table = flat.linears
    plain = other = 0
    longest = len(flat.objective.variables) if flat.objective else 0
    # Search does better on clauses, unless they limit a long objective, as in a cover.
    if longest > LONGEST_SHORT_SUM:
        plain = longest + len(flat.clauses.literals)
    else:
        other = len(flat.clauses.literals)
    rows = zip(pairwise(table.starts), table.relations, table.guards, strict=True)
    for (first, end), relation, guard in rows:
        if guard == UNGUARDED and relation != NOT_EQUAL:
            plain += end - first
            longest = max(longest, end - first)
        else:
            other += end - first
    other += sum(_size(flat, row) for row in flat.rows)
    is_most = plain >= LEAST_LINEAR_SHARE * (plain + other)
    return is_most and longest > LONGEST_SHORT_SUM


def _size(flat: FlatModel, row: Row) -> int:
    operands = max(len(each) if hasattr(each, "__len__") else 1 for each in row.arguments.values())
    if row.kind in _CHEAP_KINDS:
        return 2 * operands
    lists = ("variables", "starts", "successors", "bins", "forward", "xs")
    scope = [variable for name in lists for variable in row.arguments.get(name, ())]
    width = max((flat.upper[v] - flat.lower[v] + 1 for v in scope), default=2)
    return operands * min(width, _WIDEST_COUNTED)
