"""Applies one constraint to the domains of the search, as early as the inference allows."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import MAX_TRACKED_SPAN
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import engine_variable
from unanim.native.propagators.custom import add_domain, values_of
from unanim.native.support.bits import lowest_bit
from unanim.native.textbook.network import ARC, FORWARD, GENERATE, NODE
from unanim.native.textbook.relation import PairTable, Relation
from unanim.native.textbook.state import State

MOST_PROBED: Final = 2
"""With at most this many variables unfixed, each value is asked for a support."""


@final
class Reviser(Propagator):
    """Mackworth's (1977) REVISE: it keeps the values that have a support in the constraint.

    With more than two variables unfixed, it is as strong as the constraint's propagators. The
    reason for a removal is the domains of the other variables.
    """

    def __init__(
        self, state: State, scope: vec[i64], relation: Relation, table: PairTable | None
    ) -> None:
        super().__init__(state.domains, LINEAR if table is None else CHEAP, 10 + len(scope))
        self.state = state
        self.scope = scope
        self.relation = relation
        self.table = table
        self.last_open: i64 = NONE
        self.has_run = False
        """Whether it has run at the root, which takes the values that it never allows."""
        state.engine.add(self)
        if state.inference == ARC:
            for variable in scope:
                if relation.disequalities == 1 and state.domains.is_tracked(variable):
                    state.engine.watch_fixing(variable, self)
                else:
                    state.engine.watch_domain(variable, self)

    def count_open(self) -> i64:
        """It also notes the last of them."""
        count: i64 = 0
        self.last_open = NONE
        for variable in self.scope:
            if self.state.is_open(variable):
                count += 1
                self.last_open = variable
        return count

    def propagate(self) -> bool:
        state = self.state
        count = self.count_open()
        if state.inference == NODE:
            is_due = len(self.scope) <= 1
        elif state.inference == GENERATE:
            is_due = state.is_complete()
        else:
            is_due = state.inference == ARC or count <= i64(state.inference == FORWARD)
        if not is_due or (self.has_run and self._is_slack()):
            return True
        self.has_run = self.has_run or self.domains.level == 0
        state.statistics.propagations += 1
        return self.revise()

    def _is_slack(self) -> bool:
        """Whether it is a few disequalities, which leave every value a partner."""
        count = self.relation.disequalities
        if count == 0 or len(self.scope) != 2:
            return False
        return min(self.domains.size(self.scope[0]), self.domains.size(self.scope[1])) > count

    def revise(self) -> bool:
        """Call `count_open` first."""
        table = self.table
        if table is not None:
            return self._revise_pair(table, 1) and self._revise_pair(table, 0)
        work = self.relation.domains.work
        consistent = self._revise_all()
        self.domains.work += self.relation.domains.work - work
        return consistent

    def _revise_pair(self, table: PairTable, position: i64) -> bool:
        domains = self.domains
        variable = self.scope[position]
        word = domains.word_from(variable, 0)
        lacking = word
        others = domains.word_from(self.scope[1 - position], 0)
        while others != 0 and lacking != 0:
            lacking &= ~table.partners(1 - position, lowest_bit(others))
            others &= others - 1
        if lacking == word:
            return self._fail()
        while lacking != 0:
            self._remove(position, lowest_bit(lacking))
            lacking &= lacking - 1
        return True

    def _revise_all(self) -> bool:
        relation = self.relation
        if not self.load():
            return self._fail()
        free = self.domains.count_free(self.scope)
        if free == 0:
            return relation.complete() or self._fail()
        is_exact = relation.is_exact or (free == 1 and relation.disequalities > 0)
        probes = free <= MOST_PROBED and not is_exact and not self._is_slack()
        for variable in self.scope:
            probes &= self.domains.size(variable) <= MAX_TRACKED_SPAN
        for position in range(len(self.scope)):
            variable = self.scope[position]
            if self.domains.is_fixed(variable):
                continue
            if self.domains.is_tracked(variable):
                consistent = self._sift(position, probes)
            else:
                consistent = self._trim(position, probes)
            if not consistent:
                return self._fail()
        return True

    def load(self) -> bool:
        """Give the relation the present domains, and let it propagate."""
        domains = self.domains
        inner = self.relation.domains
        if not self.relation.begin():
            return False
        for position in range(len(self.scope)):
            variable = self.scope[position]
            copy = engine_variable(position)
            coding = self.state.coding(variable)
            lower = domains.lower(variable)
            upper = domains.upper(variable)
            if not (
                inner.set_lower(copy, coding.value(lower), NO_REASON)
                and inner.set_upper(copy, coding.value(upper), NO_REASON)
            ):
                return False
            if domains.size(variable) > upper - lower:
                continue
            inner.work += upper - lower
            for code in range(lower + 1, upper):
                if not (
                    domains.contains(variable, code)
                    or inner.remove(copy, coding.value(code), NO_REASON)
                ):
                    return False
        return self.relation.propagate()

    def _is_supported(self, position: i64, code: i64, probes: bool) -> bool:
        value = self.state.coding(self.scope[position]).value(code)
        return self.relation.domains.contains(engine_variable(position), value) and (
            not probes or self._probe(position, value)
        )

    def _probe(self, position: i64, value: i64) -> bool:
        """A relation without a bitset cannot see holes, so its partners are tried one by one."""
        relation = self.relation
        for place in range(len(self.scope)):
            partner = self.scope[place]
            if place == position or not self._hides_holes(place):
                continue
            level = relation.domains.level
            relation.domains.open_level()
            found = False
            if relation.assume(position, value):
                for code in values_of(self.domains, partner):
                    if relation.supports(place, self.state.coding(partner).value(code)):
                        found = True
                        break
            relation.engine.backtrack(level)
            return found
        return relation.supports(position, value)

    def _hides_holes(self, position: i64) -> bool:
        variable = self.scope[position]
        span = self.domains.upper(variable) - self.domains.lower(variable)
        return self.domains.size(variable) <= span and not self.relation.domains.is_tracked(
            engine_variable(position)
        )

    def _sift(self, position: i64, probes: bool) -> bool:
        domains = self.domains
        variable = self.scope[position]
        code = domains.lower(variable)
        domains.work += domains.upper(variable) - code
        while code <= domains.upper(variable):
            if not self._is_supported(position, code, probes):
                if domains.is_fixed(variable):
                    self.last_open = variable
                    return False
                self._remove(position, code)
            code = domains.value_from(variable, code + 1)
        return True

    def _trim(self, position: i64, probes: bool) -> bool:
        """A domain without a bitset loses values only at its ends."""
        domains = self.domains
        variable = self.scope[position]
        coding = self.state.coding(variable)
        lower = domains.lower(variable)
        upper = domains.upper(variable)
        low = coding.code_from(self.relation.domains.lower(engine_variable(position)))
        high = coding.code_from(self.relation.domains.upper(engine_variable(position)) + 1) - 1
        while low <= high and not self._is_supported(position, low, probes):
            low += 1
        while low < high and not self._is_supported(position, high, probes):
            high -= 1
        if low > high:
            self.last_open = variable
            return False
        if low > lower:
            self.state.note_loss(variable, lower, low - 1, self.number)
            domains.set_lower(variable, low, self.lazy_reason(position))
        if high < upper:
            self.state.note_loss(variable, high + 1, upper, self.number)
            domains.set_upper(variable, high, self.lazy_reason(position))
        return True

    def _remove(self, position: i64, code: i64) -> None:
        variable = self.scope[position]
        self.state.note_loss(variable, code, code, self.number)
        self.domains.remove(variable, code, self.lazy_reason(position))

    def _fail(self) -> bool:
        """No value of an open variable has a support, so that one is shown as wiped out."""
        domains = self.domains
        variable = self.last_open
        if variable != NONE:
            lower = domains.lower(variable)
            self.state.note_loss(variable, lower, domains.upper(variable), self.number)
        self.state.failed = self.number
        return domains.fail(self.lazy_reason(len(self.scope)))

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        for position in range(len(self.scope)):
            variable = self.scope[position]
            if position != detail or not self.domains.is_tracked(variable):
                add_domain(premises, variable, entry)
