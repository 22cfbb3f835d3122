"""No-overlap, as one order Boolean for each pair of tasks."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import at_least, at_most, negation
from unanim.native.loading.builder import Builder


def post_no_overlap(
    builder: Builder, starts: list[int], durations: list[int], present: list[int]
) -> None:
    domains = builder.domains
    start_variables = builder.variables(starts)
    lengths = builder.variables(durations)
    for first in range(len(starts)):
        builder.settings.checkpoint()
        builder.deferred.add(start_variables[first])
        for second in range(first):
            excuses: list[int] = []
            for task in (first, second):
                excuses.append(negation(builder.literal(present[task])))
                excuses.append(at_most(lengths[task], 0))
            if any(domains.is_true(excuse) for excuse in excuses):
                continue
            add_disjunction(
                builder,
                vec[i64]([start_variables[first], lengths[first]]),
                vec[i64]([start_variables[second], lengths[second]]),
                [excuse for excuse in excuses if not domains.is_false(excuse)],
            )


def add_disjunction(
    builder: Builder, first: vec[i64], second: vec[i64], excuses: list[int]
) -> None:
    """One of two tasks, each a start and a duration, precedes the other, or an excuse holds."""
    if always_precedes(builder, first, second) or always_precedes(builder, second, first):
        return
    forward = at_least(builder.new_variable(0, 1), 1)
    backward = negation(forward)
    if excuses:
        backward = at_least(builder.new_variable(0, 1), 1)
        builder.add_clause([forward, backward, *excuses])
    add_precedence(builder, forward, first, second[0])
    add_precedence(builder, backward, second, first[0])


def always_precedes(builder: Builder, first: vec[i64], second: vec[i64]) -> bool:
    domains = builder.domains
    return domains.upper(first[0]) + domains.upper(first[1]) <= domains.lower(second[0])


def add_precedence(builder: Builder, guard: i64, task: vec[i64], later: i64) -> None:
    if builder.domains.is_fixed(task[1]):
        builder.add_difference(guard, task[0], builder.domains.lower(task[1]), later)
    else:
        builder.add_sum_at_most(guard, [task[0], task[1], later], [1, 1, -1], 0)
