"""The explanations that propagators have given for entries that are still on the trail."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.premises import Premises
from unanim.native.support.buffers import Stack, padded

# The fields kept for each trail entry, at the entry's own place.
LEVEL_SERIAL: Final = 0
VALUE: Final = 1
START: Final = 2
END: Final = 3

CAPACITY: Final = 1 << 17
"""With more literals than this, all are forgotten; by then most belong to undone entries."""


@final
class ExplanationCache:
    """Minimisation asks about the entries of early levels in one conflict after another."""

    def __init__(self, premises: Premises) -> None:
        self.premises: Final = premises
        self.domains: Final = premises.domains
        self.records = vec[i64]()
        self.literals: Final = Stack()
        self.forgotten: i64 = 0
        """Places in `records` count the forgotten literals too."""

    def recall(self, entry: i64, value: i64) -> bool:
        """Add the premises of the entry's bound `value`, if they are known."""
        records = self.records
        if (
            entry >= len(records)
            or records[entry + LEVEL_SERIAL] != self.domains.level_serial_at(entry)
            or records[entry + VALUE] != value
            or records[entry + START] < self.forgotten
        ):
            return False
        for place in range(records[entry + START], records[entry + END]):
            self.premises.add(self.literals.items[place - self.forgotten])
        return True

    def keep(self, entry: i64, value: i64, first: i64) -> None:
        """Remember the premises from the place `first` on."""
        literals = self.literals
        if literals.size > CAPACITY:
            self.forgotten += literals.size
            literals.clear()
        if entry >= len(self.records):
            self.records = padded(self.records, len(self.domains.entries), 0)
        self.records[entry + LEVEL_SERIAL] = self.domains.level_serial_at(entry)
        self.records[entry + VALUE] = value
        self.records[entry + START] = self.forgotten + literals.size
        given = self.premises.literals
        for place in range(first, given.size):
            literals.push(given.items[place])
        self.records[entry + END] = self.forgotten + literals.size
