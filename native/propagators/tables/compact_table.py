"""A table of allowed rows."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.losses import Losses
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.propagators.tables.row_sets import RowSet, Supports
from unanim.native.support.bits import WORD, lowest_bit


@final
class CompactTable(Propagator):
    """The variables match one of the rows, which may have wildcards.

    Domain-consistent: compact-table (Demeulenaere et al. 2016; wildcards by Verhaeghe, Lecoutre
    and Schaus 2017). A bitset holds the rows that are still possible. A value is explained by
    lost values that between them rule out all its rows.

    A *slot* is a column and a value within its variable's first bounds.
    """

    def __init__(
        self, engine: Engine, variables: vec[i64], values: list[list[int]], supports: Supports
    ) -> None:
        """`values` has, for each column, what its variable calls the values of `supports`."""
        domains = engine.domains
        super().__init__(domains, LINEAR, 10)
        self.variables = variables
        self.supports = supports
        self.rows = RowSet(domains, supports, True)
        self.root_rows = RowSet(domains, supports, False) if domains.learning else self.rows
        self.unexplained = RowSet(domains, supports, False) if domains.learning else self.rows
        self.losses = Losses(engine)
        self.first_slots = vec[i64]([0])
        self.slot_shifts = vec[i64]()
        self.slot_supports = vec[i64]()
        self.residues = vec[i64]()
        """For each slot, the position of the mask where a row for it was last found."""
        self.is_idempotent = len(set(variables)) == len(variables)
        """Whether one pass removes every value without a row, and so no further row."""
        self.is_fresh = True
        engine.add(self)
        for column in range(len(variables)):
            self._add_column(engine, column, values[column])
        self.rows.compact()

    def _add_column(self, engine: Engine, column: i64, values: list[int]) -> None:
        domains = self.domains
        variable = self.variables[column]
        lower = domains.lower(variable)
        upper = domains.upper(variable)
        shift = len(self.residues) - lower
        for _value in range(lower, upper + 1):
            self.slot_supports = append(self.slot_supports, NONE)
            self.residues = append(self.residues, NONE)
        self.slot_shifts = append(self.slot_shifts, shift)
        self.first_slots = append(self.first_slots, len(self.residues))
        support = self.supports.wildcards[column]
        for value in values:
            support += 1
            if lower <= value <= upper:
                self.slot_supports[shift + i64(value)] = support
        self._keep_remaining(column)
        self.losses.watch(engine, self, variable, lower, upper)
        self.is_idempotent &= domains.is_tracked(variable) or upper - lower <= 1

    def notify(self, tag: i64, gain: i64) -> bool:
        return self.losses.note(tag)

    def cancel(self) -> None:
        self.losses.cancel()

    def propagate(self) -> bool:
        domains = self.domains
        losses = self.losses
        changes: i64 = 0
        source: i64 = NONE
        while losses.waiting.size > 0:
            column = losses.take()
            if self._drop_rows(column):
                changes += 1
                source = column
        is_checked = self.is_idempotent and not self.is_fresh
        if changes == 0 and is_checked:
            return True
        self.is_fresh = False
        self.rows.compact()
        if self.rows.size() == 0:
            return domains.fail(self.lazy_reason(len(self.residues)))
        if domains.level == 0 and domains.learning:
            self.root_rows.copy(self.rows)
        # Losing values costs the other values of the same column no row.
        spared = source if changes == 1 and is_checked else i64(NONE)
        for column in range(len(self.variables)):
            is_open = column != spared and not domains.is_fixed(self.variables[column])
            if is_open and not self._filter(column):
                return False
        return True

    def _drop_rows(self, column: i64) -> bool:
        lost = self.losses.values
        if lost.size > 1 and lost.size > self.domains.size(self.variables[column]):
            return self._keep_remaining(column)
        dropped = False
        for place in range(lost.size):
            support = self.slot_supports[self.slot_shifts[column] + lost.items[place]]
            if support != NONE and self.rows.discard(support):
                dropped = True
        return dropped

    def _keep_remaining(self, column: i64) -> bool:
        domains = self.domains
        variable = self.variables[column]
        rows = self.rows
        rows.start_gathering()
        rows.gather(self.supports.wildcards[column])
        value = domains.lower(variable)
        while value <= domains.upper(variable):
            support = self.slot_supports[self.slot_shifts[column] + value]
            if support != NONE:
                rows.gather(support)
            value = domains.value_from(variable, value + 1)
        return rows.keep_gathered()

    def _filter(self, column: i64) -> bool:
        domains = self.domains
        supports = self.supports
        rows = self.rows
        wildcard = supports.wildcards[column]
        if not supports.is_empty(wildcard) and rows.meeting(wildcard) != NONE:
            return True
        variable = self.variables[column]
        shift = self.slot_shifts[column]
        cells = domains.cells
        residues = self.residues
        places = supports.places
        masks = supports.masks
        has_removed = False
        lower = domains.lower(variable)
        last_slot: i64 = NONE
        first = self.first_slots[column] - shift
        while first <= domains.upper(variable):
            word = domains.word_from(variable, first)
            while word != 0:
                slot = shift + first + lowest_bit(word)
                word &= word - 1
                domains.work += 1
                residue = residues[slot]
                if residue != NONE and cells[rows.first_cell + places[residue]] & masks[residue]:
                    continue
                support = self.slot_supports[slot]
                residue = rows.meeting(support) if support != NONE else i64(NONE)
                if residue != NONE:
                    residues[slot] = residue
                    continue
                has_removed = True
                domains.work += 6
                if slot - shift == lower:
                    # Taken last, the lower bound moves once and not value by value.
                    last_slot = slot
                elif not domains.remove(variable, slot - shift, self.lazy_reason(slot)):
                    return False
            first += WORD
        if last_slot != NONE and not domains.remove(variable, lower, self.lazy_reason(last_slot)):
            return False
        if has_removed and self.is_idempotent:
            self.losses.catch_up(column)
        return True

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        domains = self.domains
        self.unexplained.copy(self.root_rows)
        pruned: i64 = 0
        while pruned < len(self.variables) and self.first_slots[pruned + 1] <= detail:
            pruned += 1
        if pruned < len(self.variables):
            self._keep_only(pruned, detail)
        # One literal for a fixed variable rules out the most rows.
        for column in range(len(self.variables)):
            variable = self.variables[column]
            is_fixed = column != pruned and domains.was_fixed(variable, entry)
            if is_fixed and self._keep_only(
                column, self.slot_shifts[column] + domains.lower(variable)
            ):
                premises.add_fixed(variable)
        for column in range(len(self.variables)):
            if column != pruned and not domains.was_fixed(self.variables[column], entry):
                self._explain_by_losses(premises, column, entry)

    def _keep_only(self, column: i64, slot: i64) -> bool:
        """Leave unexplained only the rows that allow a slot, and say whether others were."""
        unexplained = self.unexplained
        unexplained.start_gathering()
        unexplained.gather(self.supports.wildcards[column])
        if self.slot_supports[slot] != NONE:
            unexplained.gather(self.slot_supports[slot])
        has_shrunk = unexplained.keep_gathered()
        unexplained.compact()
        return has_shrunk

    def _explain_by_losses(self, premises: Premises, column: i64, entry: i64) -> None:
        domains = self.domains
        unexplained = self.unexplained
        variable = self.variables[column]
        shift = self.slot_shifts[column]
        slot = self.first_slots[column]
        premises.scratch.clear()
        while slot < self.first_slots[column + 1] and unexplained.size() > 0:
            support = self.slot_supports[slot]
            is_lost = support != NONE and domains.lacked(variable, slot - shift, entry)
            if is_lost and unexplained.discard(support):
                premises.scratch.push(slot - shift)
                if premises.scratch.size & (premises.scratch.size - 1) == 0:
                    unexplained.compact()
            slot += 1
        unexplained.compact()
        premises.add_all_lacking(variable, entry)
        domains.work += 2 * (slot - self.first_slots[column])
