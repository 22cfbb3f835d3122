"""The price of breaking one kind of rule by one unit, which adapts to the search."""

from typing import Final, final

from mypy_extensions import i64

RISE: Final = 0.3
FALL: Final = 0.1
"""The parts by which it changes in one move for each customer, so that a rule is broken a quarter
of the time. A plan needs about that long to answer: with quicker steps the price swings widely,
and plans of 1,000 customers were 1 to 2% worse."""
MIN_CUSTOMERS: Final = 100
STREAK: Final = 5.0
"""After so many moves for each customer on one side of the rule, the step has doubled."""
URGENT_STEP: Final = 0.003
MAX_STEP: Final = 0.01
RANGE: Final = 1e7


@final
class Penalty:
    """It rises with each move while the plan breaks the rule, and otherwise falls."""

    def __init__(self, initial: float, customers: i64) -> None:
        self.weight = initial
        self.last_kept = initial
        self.initial = initial
        self.pace = 1.0 / float(max(customers, MIN_CUSTOMERS))
        self.streak: i64 = 0
        self.is_broken = False

    def adapt(self, is_broken: bool, is_urgent: bool) -> None:
        """It is urgent when a plan that keeps the rule is needed soon."""
        self.streak = self.streak + 1 if is_broken == self.is_broken else i64(0)
        self.is_broken = is_broken
        step = self.pace * (RISE if is_broken else FALL)
        if is_broken and is_urgent:
            step = URGENT_STEP
        step = min(step * (1.0 + self.pace * float(self.streak) / STREAK), MAX_STEP)
        weight = self.weight * (1.0 + step if is_broken else 1.0 - step)
        if self.initial / RANGE < weight < self.initial * RANGE:
            self.weight = weight
        if not is_broken:
            self.last_kept = self.weight
