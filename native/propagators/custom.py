"""Runs a propagator that the user wrote in plain Python."""

from collections.abc import Sequence
from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import COSTLY, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.loading.flags import FLAGGED_SPAN
from unanim.native.rows.values import Prune

CALL_WORK: Final = 2000


def post_custom(builder: Builder, variables: list[int], prune: Prune) -> None:
    Custom(builder, variables, prune)


@final
class Custom(Propagator):
    """As strong as the function. Its reason for any change is the whole of its domains."""

    def __init__(self, builder: Builder, variables: list[int], prune: Prune) -> None:
        super().__init__(builder.domains, COSTLY, CALL_WORK + 200 * len(variables))
        self.variables = builder.variables(variables)
        self.listed = [builder.problem.values.get(variable) for variable in variables]
        self.prune = prune
        builder.engine.add(self)
        for variable in self.variables:
            builder.domains.track(variable, FLAGGED_SPAN)
            builder.engine.watch_domain(variable, self)

    def propagate(self) -> bool:
        domains = self.domains
        variables = self.variables
        before = [self._values(place) for place in range(len(variables))]
        after = self.prune(before) if all(before) else None
        reason = self.lazy_reason(0)
        if after is None:
            return domains.fail(reason)
        for place in range(len(variables)):
            variable = variables[place]
            kept = after[place]
            if kept is before[place]:
                continue
            if not (
                domains.set_lower(variable, kept[0], reason)
                and domains.set_upper(variable, kept[-1], reason)
            ):
                return False
            if domains.is_tracked(variable):
                for value in sorted(set(before[place]).difference(kept)):
                    if not domains.remove(variable, value, reason):
                        return False
        return True

    def _values(self, place: i64) -> Sequence[int]:
        variable = self.variables[place]
        listed = self.listed[place]
        if listed is None:
            return values_of(self.domains, variable)
        return [value for value in listed if self.domains.contains(variable, value)]

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        for variable in self.variables:
            add_domain(premises, variable, entry)


def values_of(domains: Domains, variable: i64) -> Sequence[int]:
    """The remaining values, in order: a range if there is no hole."""
    lower = domains.lower(variable)
    upper = domains.upper(variable)
    if not domains.is_tracked(variable) or domains.size(variable) == upper - lower + 1:
        return range(int(lower), int(upper) + 1)
    values: list[int] = []
    while lower <= upper:
        values.append(lower)
        lower = domains.value_from(variable, lower + 1)
    return values


def add_domain(premises: Premises, variable: i64, entry: i64) -> None:
    """That the variable had no more values than it had before `entry`."""
    domains = premises.domains
    if domains.was_fixed(variable, entry):
        premises.add_fixed(variable)
        return
    lower = domains.lower_before(variable, entry)
    upper = domains.upper_before(variable, entry)
    premises.add_lower(variable, lower)
    premises.add_upper(variable, upper)
    if domains.is_tracked(variable):
        for value in range(lower + 1, upper):
            if domains.lacked(variable, value, entry):
                premises.add_lacks(variable, value)
