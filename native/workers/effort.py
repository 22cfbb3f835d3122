"""The effort policy: which worker goes next, and for how much work.

This is stride scheduling (Waldspurger and Weihl 1995) on the engine's work clock, so a seed fixes
the order of turns. A turn puts off the worker's next one by its work divided by its share. A share
is high after progress and falls with the square of the work done since, within the limits of the
worker's role.
"""

import math
from time import perf_counter
from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.load import loading_work
from unanim.native.settings import IMPROVING, PROVING, SLICE
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import (
    CORES,
    DEPTH_FIRST,
    EXPERT,
    LEARNING,
    LOCAL,
    STRONG_DEPTH_FIRST,
)
from unanim.native.workers.worker import Worker

HEAD_START: Final = 1 << 21
"""The work, some milliseconds, within which depth-first search ends on most easy models."""
FIRST_SLICE: Final = 1 << 16
"""Turns grow from this to `SLICE`, so that a short solve wastes little on a wrong worker."""
EAGER_SLICE: Final = 1 << 8
"""So short that every worker has turns even on a tiny model."""
EAGER_FAVOUR: Final = 32.0
ALONE: Final = 1e12
"""The share of a worker in its opening."""
SHARE_PER_PACE: Final = 1000.0
"""Depth-first search equals learning if twice its work explores a thousandth of the tree."""
DOUBTED_WORK: Final = 3e7
"""The same pace puts the end further off as the work grows, so after this much it counts half."""
MAX_DOUBT: Final = 10.0
CLOSED_PART: Final = 0.1
"""Bounds count as progress once they have closed this part of the gap; they can creep for ever."""
TIGHT_GAP: Final = 0.03
"""Cores start from the plain bound, so they start late if others have left so little of its gap."""
LONG_RUN: Final = 1e8
"""The work at which a heuristic has gained half of the late part of its floor."""
SHORT_PROOF: Final = 2e7
"""An expert outweighs learning only if its patience is longer than this; job shops lose 15% if
it always does."""
CREDIT_KEPT: Final = 0.8
"""So much of a heuristic's credit outlasts a rival's solution, or a refusal of its own."""
CREDIT_KEPT_BY_EXPERT: Final = 0.4
"""An expert offers few solutions, and then leaves general heuristics little to find."""
UNSOLVED_PEAK: Final = 2.0
"""While there is no solution, nothing shows that a heuristic is the one that can find it."""
SLIGHT: Final = 0.05
"""What a portfolio's member leaves to the workers that it does not favour."""


@final
class Account:
    """What one worker has used and gained."""

    def __init__(self, worker: Worker, due: float) -> None:
        self.worker = worker
        self.due = due
        """The virtual time of its next turn."""
        self.turns = 0
        self.seconds = 0.0
        self.solutions = 0
        self.bounds = 0
        self.credit = 1.0
        """For a heuristic, its recent part in the solutions that heuristics have found."""
        self.closed = 0
        """How far it has raised the bound since that last counted as progress."""


@final
class Effort:
    def __init__(self, incumbent: Incumbent, workers: list[Worker]) -> None:
        self.incumbent = incumbent
        self.settings = incumbent.settings
        self.loading = 1.0 + float(loading_work(incumbent.problem))
        self.now = 0.0
        self.work = 0
        """That of all turns so far."""
        self.accounts = [Account(worker, 0.0) for worker in workers]
        self.favourite: Worker | None = None
        """In eager mode, one that gets to its bounds before a quicker worker ends the run."""
        self.has_depth_first = any(worker.role is DEPTH_FIRST for worker in workers)
        self.has_learning = any(worker.role is LEARNING for worker in workers)
        if self.settings.is_eager:
            random = Random(self.settings.seed)
            for account in self.accounts:
                account.due = random.fraction()
            provers = [worker for worker in workers if not worker.role.is_heuristic()]
            if provers:
                self.favourite = provers[random.below(len(provers))]

    def follow_hint(self) -> None:
        """Learning follows a hint, and local search mends one, so they go ahead of the openings."""
        for account in [] if self.settings.is_eager else self.accounts:
            is_mending = account.worker.role is LOCAL and self.incumbent.solution is None
            if is_mending or account.worker.role is LEARNING:
                account.due = -2.0 * self.loading - HEAD_START

    def replace(self, worker: Worker) -> None:
        """The worker takes over from the one of its name, if there is one, or else joins."""
        for account in self.accounts:
            if account.worker.name == worker.name:
                self.favourite = worker if self.favourite is account.worker else self.favourite
                account.due = (
                    max(account.due, self.now) if account.worker.is_retired else account.due
                )
                account.worker = worker
                return
        self.accounts.append(Account(worker, self.now))

    def take_turn(self) -> bool:
        """False if no worker can take one."""
        account = self._next_account()
        if account is None:
            return False
        worker = account.worker
        incumbent = self.incumbent
        spent = worker.spent
        offer_work = incumbent.offer_work
        improvements = incumbent.improvements
        refusals = incumbent.refusals
        bound = incumbent.bound
        first_slice: i64 = EAGER_SLICE if self.settings.is_eager else FIRST_SLICE
        started = perf_counter()
        try:
            worker.step(incumbent, min(first_slice + (spent >> 2), SLICE))
        finally:
            account.seconds += perf_counter() - started
            account.turns += 1
            if incumbent.improvements > improvements:
                self._note_solutions(account, incumbent.improvements - improvements)
            elif incumbent.refusals > refusals:
                account.credit *= CREDIT_KEPT
            if incumbent.bound > bound:
                self._note_bound(account, incumbent.bound - bound)
        used = max(int(worker.spent - spent) + incumbent.offer_work - offer_work, 1)
        self.work += used
        account.due += used / self.share(account)
        return True

    def share(self, account: Account) -> float:
        worker = account.worker
        if self.settings.is_eager:
            return EAGER_FAVOUR if worker is self.favourite else 1.0
        if worker.is_opening:
            return ALONE
        return self._earned_share(account) * self._favour(worker)

    def has_expert(self) -> bool:
        """Whether a heuristic for the model's own kind has found a solution."""
        return any(each.worker.role is EXPERT and each.solutions > 0 for each in self.accounts)

    def is_led_by_heuristic(self) -> bool:
        """Whether one's recent solutions have earned it more work than learning gets."""
        return any(
            each.solutions > 0
            and each.worker.role.is_heuristic()
            and not each.worker.is_retired
            and self._earned_share(each) > LEARNING.peak
            for each in self.accounts
        )

    def proof_pace(self) -> float:
        """The pace of depth-first search, if it is the best way to a proof; otherwise 0."""
        for account in self.accounts:
            role = account.worker.role
            is_depth_first = role is DEPTH_FIRST or role is STRONG_DEPTH_FIRST
            if is_depth_first and self._earned_share(account) >= DEPTH_FIRST.peak:
                return account.worker.pace() * role.peak / DEPTH_FIRST.peak
        return 0.0

    def _next_account(self) -> Account | None:
        while True:
            first: Account | None = None
            for account in self.accounts:
                if account.worker.is_retired or (first is not None and account.due >= first.due):
                    continue
                if account.worker.is_ready(self.incumbent):
                    first = account
                else:
                    account.due = max(account.due, self.now)
            if first is None:
                return None
            if first.turns == 0 and 0.0 <= first.due < self._start(first):
                first.due = self._start(first)
            else:
                self.now = first.due
                return first

    def _start(self, account: Account) -> float:
        """When its first turn is due. The less it is likely to bring, the later that is."""
        worker = account.worker
        if worker.is_opening or self.settings.is_eager:
            return 0.0
        if worker.role is LEARNING and not self.has_depth_first:
            return self.loading
        wait = self.loading + worker.role.delay * (HEAD_START + 2.0 * self.loading)
        if worker.role is LOCAL and self.incumbent.problem.objective:
            # With an objective, no single descent ends the job, however large the model is.
            wait = 2.0 * self.loading + worker.role.delay * HEAD_START
        if worker.role is CORES and self._is_tight():
            return wait / CORES.floor
        return wait / min(self._earned_share(account), 1.0)

    def _earned_share(self, account: Account) -> float:
        worker = account.worker
        role = worker.role
        if role is DEPTH_FIRST:
            doubt = min(1.0 + float(worker.spent) / DOUBTED_WORK, MAX_DOUBT)
            floor = role.floor if self.has_learning else 1.0
            by_pace = max(floor, min(worker.pace() * SHARE_PER_PACE / doubt, role.peak))
            return by_pace if worker.spent > HEAD_START else 1.0
        # Late progress suggests that the next will take long too, so it adds to the patience.
        patience = float(1 + worker.patience + (worker.progress_at >> 1))
        hope = patience / (patience + float(worker.idle()))
        peak = role.peak
        if role is EXPERT:
            peak = min(max(patience / SHORT_PROOF, 0.5), peak)
        elif role is LOCAL and account.solutions == self.incumbent.refusals == 0:
            # An expert whose every candidate holds knows the model; job shops lost a tenth to this.
            peak = 0.0 if self.has_expert() else peak
        share = peak * hope * hope
        if not role.is_heuristic():
            return max(share, role.floor)
        if self.incumbent.solution is None:
            share = min(share, UNSOLVED_PEAK)
        late = role.late * float(worker.spent) / (float(worker.spent) + LONG_RUN)
        if role is EXPERT:
            share = max(share, late)
        else:
            # One that has never found a solution may not suit the model, and so fades sooner.
            share = max(share, late * math.sqrt(hope)) * (1.0 if account.solutions else hope)
        return role.floor + share * account.credit * account.credit

    def _favour(self, worker: Worker) -> float:
        focus = self.settings.focus
        if focus == PROVING:
            return 1.0 if worker.role is LEARNING else SLIGHT
        if focus == IMPROVING and self.incumbent.solution is not None:
            is_tree = worker.role in (LEARNING, DEPTH_FIRST, STRONG_DEPTH_FIRST, CORES)
            return SLIGHT if is_tree else 1.0
        return 1.0

    def _is_tight(self) -> bool:
        incumbent = self.incumbent
        plain_gap = incumbent.objective - incumbent.problem.objective_range()[0]
        return incumbent.solution is not None and incumbent.gap() <= TIGHT_GAP * plain_gap

    def _note_solutions(self, account: Account, solutions: int) -> None:
        worker = account.worker
        account.solutions += solutions
        self.incumbent.found_by = worker.name
        worker.note_progress()
        if worker.role.is_heuristic():
            kept = CREDIT_KEPT_BY_EXPERT if worker.role is EXPERT else CREDIT_KEPT
            for each in self.accounts:
                if each is account or each.worker.role is not EXPERT:
                    each.credit *= kept
            account.credit += 1.0 - kept

    def _note_bound(self, account: Account, rise: int) -> None:
        incumbent = self.incumbent
        account.bounds += 1
        account.closed += rise
        is_closer = account.closed >= CLOSED_PART * (account.closed + incumbent.gap())
        if is_closer and incumbent.solution is not None:
            account.closed = 0
            account.worker.note_progress()
