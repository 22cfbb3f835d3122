"""One call of CP-SAT, in a thread, so that its solutions stream and signals reach Python."""

import atexit
import math
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from ortools.sat.python import cp_model_helper as sat

from unanim.backend import Progress
from unanim.support.clock import GRACE_SECONDS, Clock

POLL_SECONDS = 0.03
EXACT_FLOATS = 2**53
MOST_BUFFERED_VALUES = 1 << 18
MOST_BUFFERED_SOLUTIONS = 1024

_running: set["Search"] = set()


class Search(sat.SolutionCallback):
    """A context manager; the solver pauses while its buffer of solutions is full."""

    def __init__(self, model: Any, parameters: Any, reported: Sequence[int]) -> None:
        super().__init__()
        self.response: Any = None
        """The solver's last word, unless it overran the deadline."""
        self.bound: int | None = None
        self._reported = reported
        self._optimising = model.has_objective()
        self._buffer: list[list[int]] = []
        self._capacity = min(
            MOST_BUFFERED_SOLUTIONS, 1 + MOST_BUFFERED_VALUES // (len(reported) + 1)
        )
        self._batch_size = 1
        self._changed = threading.Condition()
        self._over = False
        self._has_overrun = False
        self._error: BaseException | None = None
        self._solver: Any = sat.SolveWrapper()
        self._solver.set_parameters(parameters)
        self._thread = threading.Thread(target=self._solve, args=(model,), daemon=True)
        # A method as the callback would make a cycle that the collector cannot see.
        self._shown_bound = deque([-math.inf], maxlen=1)

    def report_to(self, progress: Progress) -> None:
        progress.bound, progress.stats = self.proven_bound, self.stats
        if self._optimising and progress.is_shown:
            self._solver.add_best_bound_callback(self._shown_bound.append)

    def proven_bound(self) -> int | None:
        if self.response is not None:
            # Before a first solution, the bound may be an unset zero.
            return None if self.bound is None else int(self.response.inner_objective_lower_bound)
        # Between solutions the bound comes as a float.
        (shown,) = self._shown_bound
        return round(shown) if abs(shown) < EXACT_FLOATS else self.bound

    def stats(self) -> dict[str, int]:
        if self.response is None:
            return {}
        return {"branches": self.response.num_branches, "conflicts": self.response.num_conflicts}

    def _solve(self, model: Any) -> None:
        _running.add(self)
        self._solver.add_solution_callback(self)
        try:
            self.response = self._solver.solve(model)
        except BaseException as error:
            self._error = error
        self._solver.clear_solution_callback(self)
        self._end()
        _running.discard(self)

    def _end(self) -> None:
        with self._changed:
            self._over = True
            self._changed.notify_all()

    def OnSolutionCallback(self) -> None:
        solution = list(map(self.SolutionIntegerValue, self._reported))
        if self._optimising:
            # The only exact bound; `best_objective_bound` is a float.
            self.bound = self.Response().inner_objective_lower_bound  # type: ignore[no-untyped-call]
        self._buffer.append(solution)
        if len(self._buffer) >= self._batch_size:
            with self._changed:
                self._changed.notify_all()
                while len(self._buffer) >= self._capacity and not self._over:
                    self._changed.wait()

    def batches(self, clock: Clock) -> Iterator[list[list[int]]]:
        """Start the solver and yield its solutions until it ends; none, if just the bound rose."""
        self._thread.start()
        over, told = False, -math.inf
        while not over:
            with self._changed:
                if len(self._buffer) < self._batch_size and not self._over:
                    self._changed.wait(POLL_SECONDS)
                # The solver may append meanwhile, without the lock.
                batch = self._buffer[:]
                del self._buffer[: len(batch)]
                if batch and not self._optimising:
                    self._batch_size = min(2 * self._batch_size, self._capacity)
                self._has_overrun = clock.remaining() < -GRACE_SECONDS
                if clock.is_cut_short:
                    self._solver.stop_search()
                over = self._over or self._has_overrun
                self._changed.notify_all()
            if batch or told != self._shown_bound[0]:
                (told,) = self._shown_bound
                yield batch
        if self._error is not None:
            raise self._error

    def stop(self, patience: float | None) -> None:
        self._solver.stop_search()
        self._end()
        # The garbage collector may close an abandoned run from any thread.
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(patience)

    def __enter__(self) -> "Search":
        return self

    def __exit__(self, *_: object) -> None:
        # Some presolve steps of a large model notice late; those end in the background.
        self.stop(0 if self._has_overrun else GRACE_SECONDS)


@atexit.register
def _stop_all() -> None:
    """A solver thread that outlives the interpreter would abort the process."""
    for search in list(_running):
        search.stop(None)
