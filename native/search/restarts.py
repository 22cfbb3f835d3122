"""When conflict-driven search restarts, and when it cleans up its clauses."""

from typing import Final, final

from mypy_extensions import i64

LUBY_UNIT: Final = 64
FIRST_CLAUSE_LIMIT: Final = 2000
MAX_CLAUSE_LIMIT: Final = 60_000


@final
class Restarts:
    """Runs follow the sequence of Luby, Sinclair and Zuckerman (1993), by Knuth's recurrence."""

    def __init__(self) -> None:
        self.index: i64 = 1
        self.length: i64 = 1
        self.clause_limit: i64 = FIRST_CLAUSE_LIMIT

    def next_run(self) -> i64:
        """The number of conflicts that the next run may take."""
        conflicts = self.length * LUBY_UNIT
        if self.index & -self.index == self.length:
            self.index += 1
            self.length = 1
        else:
            self.length *= 2
        return conflicts

    def note_clean_up(self) -> None:
        self.clause_limit = min(self.clause_limit + 200, MAX_CLAUSE_LIMIT)
