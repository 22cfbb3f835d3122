"""When conflict-driven search restarts, and when it cleans up its clauses."""

from typing import Final, final

from mypy_extensions import i64

LONGEST_RUN: Final = 1e15
FIRST_CLAUSE_LIMIT: Final = 2000
MAX_CLAUSE_LIMIT: Final = 60_000


@final
class Restarts:
    """MiniZinc's sequences of runs: none, constant, linear, geometric and luby."""

    def __init__(self, kind: str, scale: int, base: float) -> None:
        self.kind = kind
        self.scale = float(scale)
        self.base = base
        self.index: i64 = 1
        self.length: i64 = 1
        self.clause_limit: i64 = FIRST_CLAUSE_LIMIT

    def next_run(self) -> i64:
        """The number of conflicts that the next run may take."""
        if self.kind == "none":
            # Clauses can be cleaned up only at the root.
            return MAX_CLAUSE_LIMIT
        conflicts: i64 = int(min(self.scale * float(self.length), LONGEST_RUN))
        if self.kind == "luby":
            self._step_luby()
        elif self.kind == "linear":
            self.length += 1
        elif self.kind == "geometric":
            self.scale = min(self.scale * self.base, LONGEST_RUN)
        return conflicts

    def _step_luby(self) -> None:
        """The sequence of Luby, Sinclair and Zuckerman (1993), by Knuth's recurrence."""
        if self.index & -self.index == self.length:
            self.index += 1
            self.length = 1
        else:
            self.length *= 2

    def note_clean_up(self) -> None:
        self.clause_limit = min(self.clause_limit + 200, MAX_CLAUSE_LIMIT)
