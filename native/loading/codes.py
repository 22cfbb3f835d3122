"""Narrow stand-ins for variables that are too wide for bitsets."""

from bisect import bisect_left, bisect_right

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import at_least, negation
from unanim.native.loading.builder import Builder


def listed_values(builder: Builder, variable: int) -> list[int] | None:
    """The remaining values of one of the problem's variables, if it was declared by a list."""
    declared = builder.problem.values.get(variable)
    if declared is None:
        return None
    member = builder.variable(variable)
    return [value for value in declared if builder.domains.contains(member, value)]


def code_of(values: list[int], value: int) -> int:
    """`2 * k + 1` for `values[k]`, and `2 * k` for the gap before it; `values` are sorted."""
    return bisect_left(values, value) + bisect_right(values, value)


def coded(builder: Builder, variable: int, values: list[int], offset: int = 0) -> i64:
    """A new variable that equals `code_of(values, variable + offset)`.

    Codes rise with the values, so bounds link the two, and search need not branch on the code.
    """
    domains = builder.domains
    member = builder.variable(variable)
    lower = int(domains.lower(member))
    upper = int(domains.upper(member))
    candidates = listed_values(builder, variable)
    if not candidates:
        inside = values[bisect_left(values, lower + offset) : bisect_right(values, upper + offset)]
        candidates = [lower] + [value - offset + step for value in inside for step in (0, 1)]
    starts: dict[int, int] = {}
    for value in candidates:
        if value <= upper:
            starts.setdefault(code_of(values, value + offset), value)
    codes = list(starts)
    code = domains.new_variable(codes[0], codes[-1])
    domains.track(code)
    builder.restrict(code, codes)
    for number in codes[1:]:
        reached = at_least(code, number)
        start = starts[number]
        builder.add_at_most(reached, vec[i64]([member]), vec[i64]([-1]), -start)
        builder.add_at_most(negation(reached), vec[i64]([member]), vec[i64]([1]), start - 1)
    return code
