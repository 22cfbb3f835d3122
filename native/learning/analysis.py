"""Conflict analysis: the first unique implication point (Marques-Silva and Sakallah 1999), and
recursive minimisation (Sörensson and Biere 2009), over bound literals.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, at_least, negation, value_of, variable_of
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.kernel.trail import ENTRY
from unanim.native.learning.activity import Activity
from unanim.native.learning.explainer import Explainer
from unanim.native.support.buffers import Stack, filled, padded

# The notes kept for each trail entry, at the entry's own place.
SEEN: Final = 0
NEEDED: Final = 1
VERDICT: Final = 2
"""The conflict's number if the entry is implied by the clause, its negative if it is not."""
JUDGED_VALUE: Final = 3

MAX_DEPTH: Final = 12


@final
class Analysis:
    def __init__(self, engine: Engine, activity: Activity) -> None:
        self.domains: Final = engine.domains
        self.explainer: Final = Explainer(engine)
        self.premises: Final = self.explainer.premises.literals
        self.activity: Final = activity
        self.conflicts: i64 = 0
        self.notes = vec[i64]()
        self.strongest = filled(len(engine.domains.lowers), NONE)
        """For a signed variable, its entry in the clause."""
        self.level_marks = vec[i64]()
        self.earlier = Stack()
        """Entries of the clause from levels before the conflict's."""
        self.open_count: i64 = 0

        self.clause = Stack()
        """The learned clause: first its asserting literal, then one of `backjump_level`."""
        self.backjump_level: i64 = 0
        self.glue: i64 = 0

    def analyse(self) -> bool:
        """Learn from the recorded conflict; False if it proves that no solution is left."""
        domains = self.domains
        self.conflicts += 1
        if domains.level == domains.floor:
            return False
        self.notes = padded(self.notes, len(domains.entries), 0)
        self.level_marks = padded(self.level_marks, domains.level + 1, 0)
        self.explainer.explain_conflict()
        self.explainer.mark_used(domains.conflict_reason, self.conflicts)

        # A propagator may find a conflict late, so it need not involve the current level.
        entry: i64 = NONE
        for place in range(self.premises.size):
            literal = self.premises.items[place]
            entry = max(entry, domains.entry_implying(variable_of(literal), value_of(literal)))
        if entry == NONE or domains.level_at(entry) <= domains.floor:
            self.premises.clear()
            return False
        level_start = domains.end_of_level(domains.level_at(entry) - 1)

        self.earlier.clear()
        self.open_count = 0
        self._absorb_premises(level_start)
        while True:
            while self.notes[entry + SEEN] != self.conflicts:
                entry -= ENTRY
            if self.open_count == 1:
                break
            self.open_count -= 1
            self.explainer.explain_entry(entry, self.notes[entry + NEEDED])
            self.explainer.mark_used(domains.reason_at(entry), self.conflicts)
            self._absorb_premises(level_start)
            entry -= ENTRY
        self._build_clause(entry)
        self.activity.decay()
        return True

    def _absorb_premises(self, level_start: i64) -> None:
        domains = self.domains
        notes = self.notes
        literals = self.premises.items
        domains.work += 8 * self.premises.size
        for place in range(self.premises.size):
            variable = variable_of(literals[place])
            value = value_of(literals[place])
            entry = domains.entry_implying(variable, value)
            if notes[entry + SEEN] == self.conflicts:
                notes[entry + NEEDED] = max(notes[entry + NEEDED], value)
                continue
            notes[entry + SEEN] = self.conflicts
            notes[entry + NEEDED] = value
            self.activity.bump(variable, value)
            if entry >= level_start:
                self.open_count += 1
            else:
                self.earlier.push(entry)
        self.premises.clear()

    def _build_clause(self, implication_point: i64) -> None:
        domains = self.domains
        earlier = self.earlier
        strongest = self.strongest
        strongest[domains.variable_at(implication_point)] = implication_point
        for place in range(earlier.size):
            entry = earlier.items[place]
            variable = domains.variable_at(entry)
            strongest[variable] = max(strongest[variable], entry)
            self.level_marks[domains.level_at(entry)] = self.conflicts

        clause = self.clause
        clause.clear()
        clause.push(self._negated(implication_point))
        self.backjump_level = domains.floor
        kept = 0
        for place in range(earlier.size):
            entry = earlier.items[place]
            if strongest[domains.variable_at(entry)] != entry:
                continue
            if self._is_implied(entry, self.notes[entry + NEEDED], 0):
                continue
            earlier.items[place] = earlier.items[kept]
            earlier.items[kept] = entry
            kept += 1
            clause.push(self._negated(entry))
            if domains.level_at(entry) > self.backjump_level:
                self.backjump_level = domains.level_at(entry)
                clause.items[clause.size - 1] = clause.items[1]
                clause.items[1] = self._negated(entry)

        self.glue = 1
        for place in range(kept):
            level = domains.level_at(earlier.items[place])
            if self.level_marks[level] == self.conflicts:
                self.level_marks[level] = 0
                self.glue += 1
        strongest[domains.variable_at(implication_point)] = NONE
        for place in range(earlier.size):
            strongest[domains.variable_at(earlier.items[place])] = NONE

    def _negated(self, entry: i64) -> i64:
        return negation(at_least(self.domains.variable_at(entry), self.notes[entry + NEEDED]))

    def _is_implied(self, entry: i64, value: i64, depth: i64) -> bool:
        """Whether literals of the clause from before `entry` imply that it reached `value`."""
        domains = self.domains
        notes = self.notes
        if notes[entry + VERDICT] == -self.conflicts:
            return False
        if notes[entry + VERDICT] == self.conflicts and notes[entry + JUDGED_VALUE] >= value:
            return True
        if domains.reason_at(entry) == NO_REASON or depth > MAX_DEPTH:
            return False
        premises = self.premises
        first = premises.size
        self.explainer.explain_entry(entry, value)
        domains.work += 6 * (premises.size - first)
        implied = True
        for place in range(first, premises.size):
            variable = variable_of(premises.items[place])
            needed = value_of(premises.items[place])
            if depth == 0:
                self.activity.bump(variable, needed)
            if not implied:
                continue
            holder = self.strongest[variable]
            if holder != NONE and holder < entry and notes[holder + NEEDED] >= needed:
                continue
            cause = domains.entry_implying(variable, needed)
            implied = self.level_marks[domains.level_at(cause)] == self.conflicts and (
                self._is_implied(cause, needed, depth + 1)
            )
            if not implied and depth > 0:
                break
        premises.size = first
        notes[entry + VERDICT] = self.conflicts if implied else -self.conflicts
        notes[entry + JUDGED_VALUE] = value
        return implied
