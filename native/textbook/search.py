"""Backtracking search as in Russell and Norvig: one node for each value that is tried."""

from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import MAX_TRACKED_SPAN
from unanim.native.kernel.engine import CONFLICT, PAUSED
from unanim.native.kernel.inline.clauses import PERMANENT
from unanim.native.kernel.literals import (
    NONE,
    TRUE,
    at_least,
    at_most,
    negation,
    unsigned,
    value_of,
    variable_of,
)
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.learning.activity import Activity
from unanim.native.learning.analysis import Analysis
from unanim.native.loading.builder import engine_variable
from unanim.native.search.base import EXHAUSTED, SOLUTION, UNFINISHED
from unanim.native.support.buffers import Stack
from unanim.native.textbook.blame import Blame
from unanim.native.textbook.branches import Branches, Proposal
from unanim.native.textbook.network import BACKJUMP, LEARN, LEAST_CONSTRAINING, SPLIT, Strategy
from unanim.native.textbook.ordering import VariableOrder, least_constraining
from unanim.native.textbook.state import index_of
from unanim.native.textbook.store import Store

FIRST_CLAUSE_LIMIT: Final = 20_000
"""With so many learned clauses, search restarts and drops half of them."""

UserBrancher = Callable[[list[int]], Proposal | None]
"""Gets the open variables."""


@final
class TextbookSearch:
    """Finds one solution for each assignment of `leading`, which it completes with `trailing`.

    On a failure it backtracks, jumps back by conflict sets (Prosser 1993), or learns a clause.
    """

    def __init__(
        self,
        store: Store,
        strategy: Strategy,
        leading: list[int],
        trailing: list[int],
        brancher: UserBrancher | None,
    ) -> None:
        self.store = store
        self.state = store.state
        self.engine = store.engine
        self.domains = store.domains
        self.statistics = store.state.statistics
        self.strategy = strategy
        self.leading = _order(store, leading, strategy)
        self.trailing = _order(store, trailing, strategy)
        self.brancher = brancher
        self.blame = Blame(store.engine)
        self.analysis = Analysis(store.engine, Activity(store.domains))
        self.clause_limit: i64 = FIRST_CLAUSE_LIMIT
        self.path: list[Branches] = []
        """One entry for each level."""
        self.is_exhausted = False
        self.is_at_solution = False

    def run(self, work: i64) -> i64:
        """Search for about `work` units, until a `SOLUTION`, `EXHAUSTED` or `UNFINISHED`."""
        engine = self.engine
        engine.pause_at = self.domains.work + work
        if self.is_at_solution:
            self.is_at_solution = False
            self._leave_solution()
        while not self.is_exhausted:
            self.state.failed = NONE
            outcome = engine.propagate()
            if outcome == PAUSED:
                return UNFINISHED
            observer = self.state.observer
            if observer is not None and self.strategy.on_failure == LEARN:
                observer.settled(self.state.all_values())
            if outcome == CONFLICT:
                self._recover()
            elif not self._descend():
                self.is_at_solution = True
                if observer is not None:
                    observer.solved()
                return SOLUTION
            if self.domains.work > engine.pause_at and not self.is_exhausted:
                return UNFINISHED
        return EXHAUSTED

    def solution(self) -> list[int]:
        codings = self.state.codings
        self.domains.work += 4 * len(codings)
        return [
            codings[index].value(self.domains.lower(engine_variable(index)))
            for index in range(len(codings))
        ]

    def _descend(self) -> bool:
        if self.engine.clauses.learned_count > self.clause_limit:
            self._return_to(0)
            self.engine.clauses.clean_up(self.clause_limit // 2)
            self.clause_limit += self.clause_limit // 8
            self.statistics.restarts += 1
        variable = self.leading.choose()
        only_completes = variable == NONE
        if only_completes:
            variable = self.trailing.choose()
            if variable == NONE:
                return False
        branches = self._proposed() or self._branches(variable, [])
        branches.only_completes = only_completes
        self.path.append(branches)
        return self._take_branch(branches)

    def _proposed(self) -> Branches | None:
        if self.brancher is None:
            return None
        variables = self.leading.variables
        self.domains.work += 2000 + 20 * len(variables)
        proposal = self.brancher([index_of(item) for item in variables if self.state.is_open(item)])
        if proposal is None:
            return None
        variable = engine_variable(proposal.variable)
        coding = self.state.coding(variable)
        if proposal.cut is not None:
            return Branches(variable, [], coding.code_of(proposal.cut), proposal.upper_first)
        return self._branches(variable, proposal.values)

    def _branches(self, variable: i64, values: list[int]) -> Branches:
        """The given values come first, or else a hinted one."""
        domains = self.domains
        size = domains.size(variable)
        hinted = self.store.settings.hint.get(index_of(variable))
        coding = self.state.coding(variable)
        wanted = values if values or hinted is None else [hinted]
        codes: list[int] = [coding.code_of(value) for value in wanted]
        codes = [code for code in codes if domains.contains(variable, code)]
        if self.strategy.values == SPLIT and size > 1 and not values:
            cut = (domains.lower(variable) + domains.upper(variable)) >> 1
            return Branches(variable, [], cut, bool(codes) and codes[0] > cut)
        if self.strategy.values == LEAST_CONSTRAINING and 1 < size <= MAX_TRACKED_SPAN:
            codes += least_constraining(self.store, variable)
        return Branches(variable, list(dict.fromkeys(codes)), NONE, False)

    def _take_branch(self, branches: Branches) -> bool:
        """False if there is none left."""
        domains = self.domains
        variable = branches.variable
        if branches.cut != NONE:
            branches.taken += 1
            if branches.taken > 2:
                return False
            if (branches.taken == 1) == branches.upper_first:
                self._decide(branches, at_least(variable, branches.cut + 1), NONE)
            else:
                self._decide(branches, at_most(variable, branches.cut), NONE)
            return True
        code = branches.next_code(domains)
        if code == NONE:
            return False
        if domains.is_fixed(variable):
            self._decide(branches, TRUE, code)
        elif domains.is_tracked(variable):
            self._decide(branches, domains.equals(variable, code), code)
        elif code == domains.upper(variable):
            self._decide(branches, at_least(variable, code), code)
        else:
            # An inner value without a flag is two bounds, but learning needs one for each level.
            in_steps = self.strategy.on_failure == LEARN and code > domains.lower(variable)
            self._decide(branches, at_most(variable, code), i64(NONE) if in_steps else code)
        return True

    def _decide(self, branches: Branches, literal: i64, code: i64) -> None:
        """Make the literal true and, given a code, fix the variable to that."""
        domains = self.domains
        variable = branches.variable
        self.statistics.nodes += 1
        domains.work += 40
        domains.open_level()
        branches.decision = literal
        domains.make_true(literal, NO_REASON)
        if code != NONE:
            domains.set_lower(variable, code, NO_REASON)
        if domains.is_fixed(variable):
            self.store.note_assignment(variable)
        self.store.recall_objective()
        observer = self.state.observer
        if observer is None:
            return
        if not observer.is_listening():
            self.state.observer = None
        elif code != NONE:
            value = self.state.coding(variable).value(code)
            observer.decided(domains.level, index_of(variable), "==", value)
        else:
            index, relation, bound = self._comparison(literal)
            observer.decided(domains.level, index, relation, bound)

    def _recover(self) -> None:
        self.statistics.failures += 1
        if self.state.observer is not None:
            self.state.observer.failed(self.state.failed)
        if self.strategy.on_failure != LEARN:
            jumps = self.strategy.on_failure == BACKJUMP
            self._retreat(self.blame.for_conflict() if jumps else None)
        elif self.analysis.analyse():
            analysis = self.analysis
            if analysis.backjump_level < self.domains.level - 1:
                self.statistics.backjumps += 1
            self._assert_clause(analysis.clause, analysis.backjump_level, analysis.glue)
        else:
            self.is_exhausted = True

    def _retreat(self, culprits: set[int] | None) -> None:
        """Take the next branch of the latest level that is to blame."""
        path = self.path
        dead_end: i64 = NONE
        has_skipped = False
        while path:
            branches = path[-1]
            level = len(path)
            self.engine.backtrack(level - 1)
            if culprits is not None and level not in culprits:
                has_skipped |= branches.decision != TRUE
                path.pop()
                continue
            if culprits is None or branches.culprits is None:
                branches.culprits = None
            else:
                branches.culprits |= culprits
                branches.culprits.remove(level)
            if has_skipped and culprits is not None:
                self._note_jump(level, dead_end, culprits)
                has_skipped = False
            if self._take_branch(branches):
                return
            dead_end = index_of(branches.variable)
            culprits = branches.culprits
            if culprits is not None and branches.cut == NONE:
                culprits |= self.blame.for_domain(branches.variable)
            path.pop()
        if has_skipped:
            self._note_jump(0, dead_end, set())
        self.is_exhausted = True

    def _note_jump(self, level: int, dead_end: int, culprits: set[int]) -> None:
        self.statistics.backjumps += 1
        if self.state.observer is not None:
            self.state.observer.jumped(level, dead_end, sorted(culprits))

    def _leave_solution(self) -> None:
        objective = self.store.objective
        if objective is not None and objective.load() and objective.relation.complete():
            objective.relation.demand_better()
        while self.path and self.path[-1].only_completes:
            self.path.pop()
        if self.strategy.on_failure == LEARN:
            self._forbid_path()
        else:
            self._retreat(None)

    def _forbid_path(self) -> None:
        clause = Stack()
        earlier: i64 = 0
        seen: set[int] = set()
        for level in range(len(self.path), 0, -1):
            decision = self.path[level - 1].decision
            # Of several bounds on one side of a variable, the latest says it all.
            if decision != TRUE and int(variable_of(decision)) not in seen:
                seen.add(variable_of(decision))
                clause.push(negation(decision))
                if clause.size == 2:
                    earlier = level
        if clause.size == 0:
            self.is_exhausted = True
        else:
            self._assert_clause(clause, earlier, PERMANENT)

    def _assert_clause(self, clause: Stack, level: i64, glue: i64) -> None:
        self._return_to(level)
        reason: i64 = NO_REASON
        if clause.size > 1:
            reason = self.engine.clauses.attach(clause, glue, self.analysis.conflicts)
        self.domains.make_true(clause.items[0], reason)
        self.store.recall_objective()
        observer = self.state.observer
        if observer is not None:
            observer.learned(
                level, [self._comparison(clause.items[place]) for place in range(clause.size)]
            )

    def _return_to(self, level: i64) -> None:
        self.engine.backtrack(level)
        while len(self.path) > level:
            self.path.pop()

    def _comparison(self, literal: i64) -> tuple[int, str, int]:
        """A literal in the network's terms."""
        domains = self.domains
        signed = variable_of(literal)
        variable = unsigned(signed)
        is_negated = signed != variable
        if domains.is_flag(variable):
            code = domains.origins[variable >> 1]
            variable = domains.partners[variable >> 1]
            relation = "!=" if is_negated else "=="
        else:
            code = -value_of(literal) if is_negated else value_of(literal)
            relation = "<=" if is_negated else ">="
        return index_of(variable), relation, self.state.coding(variable).value(code)


def _order(store: Store, indices: list[int], strategy: Strategy) -> VariableOrder:
    variables = vec[i64]([engine_variable(index) for index in indices])
    return VariableOrder(store, variables, strategy.variables)
