"""The reason word of a trail entry: a note from which its explanation can be made later.

A true literal is itself a reason. Every other reason is negative, and packs a kind and a payload.
"""

from typing import Final

from mypy_extensions import i64

KIND_BITS: Final = 4
PROPAGATOR_BITS: Final = 25

NO_REASON: Final = -1
"""A decision, a fact of the root, or any change while not learning."""
CLAUSE: Final = 1
"""The payload is a clause whose other literals are false."""
EDGE: Final = 2
"""The payload is a difference edge that raised its target."""
BROKEN_EDGE: Final = 3
"""The payload is a difference edge that cannot hold, so its guard is false."""
LAZY: Final = 4
"""The payload is a propagator, and a detail to hand to its `explain`."""
STORED: Final = 5
"""The payload is the place of a list of premises in the trail's store."""
HOLES: Final = 6
"""A bound stepped over values that were already removed."""
FIXED: Final = 7
"""The payload is a variable whose bounds have met."""
REMOVED_BOUND: Final = 8
"""The store holds, at the payload, the reason for removing a value that was the bound."""


def make_reason(kind: i64, payload: i64) -> i64:
    return ~((payload << KIND_BITS) | kind)


def kind_of(reason: i64) -> i64:
    return ~reason & ((1 << KIND_BITS) - 1)


def payload_of(reason: i64) -> i64:
    return ~reason >> KIND_BITS


def with_propagator(detail: i64, propagator: i64) -> i64:
    return (detail << PROPAGATOR_BITS) | propagator


def propagator_in(word: i64) -> i64:
    return word & ((1 << PROPAGATOR_BITS) - 1)


def detail_in(word: i64) -> i64:
    return word >> PROPAGATOR_BITS
