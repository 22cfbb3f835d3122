"""The bounds of all variables, and the history that lets search undo and explain them."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.literals import MAX_VARIABLES, NONE, ZERO, value_of, variable_of
from unanim.native.kernel.reasons import NO_REASON, STORED, make_reason
from unanim.native.support.buffers import Stack, padded

# The fields of an entry. An entry is named by the place of its first field.
VARIABLE: Final = 0
OLD_BOUND: Final = 1
PREVIOUS: Final = 2
REASON: Final = 3
ENTRY: Final = 4

# The fields of a level's mark: where the trail stood when it was opened, and its serial number.
FIRST_ENTRY: Final = 0
FIRST_LOGGED: Final = 1
FIRST_STORED: Final = 2
SERIAL: Final = 3
MARK: Final = 4

MAX_ENTRIES: Final = 1 << 25


class Trail:
    """Lower bounds of signed variables, reversible cells, and stored reasons."""

    def __init__(self, learning: bool) -> None:
        self.learning = learning
        self.work: i64 = 0
        """Counted effort, the engine's clock. A unit is one step of a tight loop."""

        self.lowers = vec[i64]()
        self.root_lowers = vec[i64]()
        self.announced = vec[i64]()
        """The lower bound that listeners were last told of."""
        self.latest = vec[i64]()
        self.has_listeners = vec[bool]()
        """Whether anything but clauses waits for the bound to rise, or the variable to be fixed."""

        self.entries = vec[i64]()
        self.end: i64 = 0
        self.entry_levels = vec[i64]()
        self.level: i64 = 0
        self.level_marks = Stack()
        self.levels_opened: i64 = 0
        self.floor: i64 = 0
        """The level that counts as the root, so that `root_lowers` holds its bounds."""
        self.floor_end: i64 = 0

        self.cells = vec[i64]()
        self.cell_log = Stack()

        self.store = Stack()
        self.open_reason: i64 = 0

        self.conflict_variable: i64 = ZERO
        self.conflict_value: i64 = 0
        self.conflict_reason: i64 = NO_REASON

    def add_bounds(self, lower: i64, upper: i64) -> i64:
        variable = len(self.lowers)
        if variable >= 2 * MAX_VARIABLES:
            raise LimitError(f"the model needs more than {MAX_VARIABLES:,} variables")
        self.lowers = append(append(self.lowers, lower), -upper)
        self.root_lowers = append(append(self.root_lowers, lower), -upper)
        self.announced = append(append(self.announced, lower), -upper)
        self.latest = append(append(self.latest, NONE), NONE)
        self.has_listeners = append(append(self.has_listeners, False), False)
        return variable

    def lower(self, variable: i64) -> i64:
        return self.lowers[variable]

    def upper(self, variable: i64) -> i64:
        return -self.lowers[variable ^ 1]

    def is_fixed(self, variable: i64) -> bool:
        return self.lowers[variable] == -self.lowers[variable ^ 1]

    def count_free(self, variables: vec[i64]) -> i64:
        count: i64 = 0
        for variable in variables:
            if not self.is_fixed(variable):
                count += 1
        return count

    def is_true(self, literal: i64) -> bool:
        return self.lowers[variable_of(literal)] >= value_of(literal)

    def is_false(self, literal: i64) -> bool:
        return -self.lowers[variable_of(literal) ^ 1] < value_of(literal)

    def lower_before(self, variable: i64, entry: i64) -> i64:
        """The lower bound as it stood just before `entry` was made."""
        bound = self.lowers[variable]
        current = self.latest[variable]
        while current >= entry:
            bound = self.entries[current + OLD_BOUND]
            current = self.entries[current + PREVIOUS]
        return bound

    def upper_before(self, variable: i64, entry: i64) -> i64:
        return -self.lower_before(variable ^ 1, entry)

    def was_true(self, literal: i64, entry: i64) -> bool:
        return self.lower_before(variable_of(literal), entry) >= value_of(literal)

    def entry_implying(self, variable: i64, value: i64) -> i64:
        """The entry that made the true literal `variable >= value` true; `NONE` if none did."""
        entry = self.latest[variable]
        while entry != NONE and self.entries[entry + OLD_BOUND] >= value:
            entry = self.entries[entry + PREVIOUS]
        return entry

    def variable_at(self, entry: i64) -> i64:
        return self.entries[entry + VARIABLE]

    def reason_at(self, entry: i64) -> i64:
        return self.entries[entry + REASON]

    def level_at(self, entry: i64) -> i64:
        return self.entry_levels[entry >> 2]

    def level_serial_at(self, entry: i64) -> i64:
        """Tells an entry above the root from all others that have stood in its place."""
        return self.level_marks.items[MARK * (self.level_at(entry) - 1) + SERIAL]

    def push(self, variable: i64, value: i64, reason: i64) -> None:
        """Record a bound that is known to be tighter and consistent."""
        entry = self.end
        if entry == len(self.entries):
            self._grow()
        self.entries[entry + VARIABLE] = variable
        self.entries[entry + OLD_BOUND] = self.lowers[variable]
        self.entries[entry + PREVIOUS] = self.latest[variable]
        self.entries[entry + REASON] = reason
        self.entry_levels[entry >> 2] = self.level
        self.lowers[variable] = value
        self.latest[variable] = entry
        self.end = entry + ENTRY

    def _grow(self) -> None:
        count = len(self.entry_levels)
        if count >= MAX_ENTRIES:
            raise LimitError(
                f"one search path changed bounds more than {MAX_ENTRIES:,} times; "
                "give the widest variables tighter bounds"
            )
        count = max(2 * count, 64)
        self.entry_levels = padded(self.entry_levels, count, 0)
        self.entries = padded(self.entries, count * ENTRY, 0)

    def refuse(self, variable: i64, value: i64, reason: i64) -> bool:
        """Record the conflict that `reason` implies a bound past the opposite one."""
        self.conflict_variable = variable
        self.conflict_value = value
        self.conflict_reason = reason
        return False

    def fail(self, reason: i64) -> bool:
        """Record the conflict that the premises of `reason` cannot all hold."""
        return self.refuse(ZERO, 1, reason)

    def new_cell(self, value: i64) -> i64:
        """An integer that backtracking restores. Cells made in a row are numbered in a row."""
        self.cells = append(self.cells, value)
        return len(self.cells) - 1

    def set_cell(self, cell: i64, value: i64) -> None:
        self.cell_log.push_pair(cell, self.cells[cell])
        self.cells[cell] = value

    def begin_reason(self) -> None:
        """Start a list of premises, for a propagator that cannot explain itself later."""
        self.open_reason = self.store.size
        if self.learning:
            self.store.push(0)

    def because_lower(self, variable: i64, value: i64) -> None:
        if self.learning and value > self.root_lowers[variable]:
            self.store.push_pair(variable, value)

    def because_upper(self, variable: i64, value: i64) -> None:
        self.because_lower(variable ^ 1, -value)

    def because(self, literal: i64) -> None:
        self.because_lower(variable_of(literal), value_of(literal))

    def end_reason(self) -> i64:
        """The reason made of the premises since `begin_reason`. It may serve many changes."""
        if not self.learning:
            return NO_REASON
        self.store.items[self.open_reason] = self.store.size
        return make_reason(STORED, self.open_reason)

    def open_level(self) -> None:
        marks = self.level_marks
        marks.push_pair(self.end, self.cell_log.size)
        self.levels_opened += 1
        marks.push_pair(self.store.size, self.levels_opened)
        self.level += 1

    def end_of_level(self, level: i64) -> i64:
        """The first entry above `level`, which must be below the current level."""
        return self.level_marks.items[MARK * level + FIRST_ENTRY]

    def undo_to(self, level: i64) -> None:
        marks = self.level_marks.items
        first = marks[MARK * level + FIRST_ENTRY]
        entries = self.entries
        entry = self.end
        while entry > first:
            entry -= ENTRY
            variable = entries[entry + VARIABLE]
            bound = entries[entry + OLD_BOUND]
            self.lowers[variable] = bound
            self.announced[variable] = bound
            self.latest[variable] = entries[entry + PREVIOUS]
        self.end = first

        log = self.cell_log.items
        logged = self.cell_log.size
        first = marks[MARK * level + FIRST_LOGGED]
        while logged > first:
            logged -= 2
            self.cells[log[logged]] = log[logged + 1]
        self.cell_log.size = first

        self.store.size = marks[MARK * level + FIRST_STORED]
        self.level_marks.size = MARK * level
        self.level = level

    def raise_floor(self) -> None:
        """Take all changes so far as facts, which need no explanation, until `drop_floor`."""
        self.floor = self.level
        for entry in range(self.floor_end, self.end, ENTRY):
            variable = self.entries[entry + VARIABLE]
            self.root_lowers[variable] = self.lowers[variable]
        self.floor_end = self.end

    def drop_floor(self) -> None:
        while self.floor_end > 0:
            self.floor_end -= ENTRY
            variable = self.entries[self.floor_end + VARIABLE]
            self.root_lowers[variable] = self.entries[self.floor_end + OLD_BOUND]
        self.floor = 0

    def forget_root_history(self) -> None:
        """Root facts are never undone or explained, so their entries can go."""
        for entry in range(0, self.end, ENTRY):
            variable = self.entries[entry + VARIABLE]
            self.root_lowers[variable] = self.lowers[variable]
            self.latest[variable] = NONE
        self.end = 0
        self.cell_log.clear()
        self.store.clear()
