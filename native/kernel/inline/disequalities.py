"""Disequalities `x + offset != y`, kept in adjacency lists and run when a variable is fixed."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.support.buffers import padded_lists


@final
class Disequalities:
    """Domain-consistent for tracked variables; for others, it fails once both are fixed."""

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.neighbours = vec[vec[i64]]()
        """For `variable >> 1`, pairs of a neighbour and an offset."""

    def add(self, left: i64, offset: i64, right: i64) -> bool:
        """At the root, add a disequality of unsigned variables; False if it is violated."""
        domains = self.domains
        self.neighbours = padded_lists(self.neighbours, len(domains.roles))
        self.neighbours[left >> 1] = append(append(self.neighbours[left >> 1], right), offset)
        self.neighbours[right >> 1] = append(append(self.neighbours[right >> 1], left), -offset)
        domains.has_listeners[left] = domains.has_listeners[left ^ 1] = True
        domains.has_listeners[right] = domains.has_listeners[right ^ 1] = True
        if domains.is_fixed(left):
            return domains.remove(right, domains.lower(left) + offset, domains.fixing_reason(left))
        if domains.is_fixed(right):
            return domains.remove(left, domains.lower(right) - offset, domains.fixing_reason(right))
        return True

    def watches(self, variable: i64) -> bool:
        return variable >> 1 < len(self.neighbours)

    def propagate(self, variable: i64) -> bool:
        domains = self.domains
        neighbours = self.neighbours[variable >> 1]
        value = domains.lower(variable)
        reason = domains.fixing_reason(variable)
        domains.work += len(neighbours)
        for place in range(0, len(neighbours), 2):
            if not domains.remove(neighbours[place], value + neighbours[place + 1], reason):
                return False
        return True
