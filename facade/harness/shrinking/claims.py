"""Holds all that a back end claims during a run against one solution that is known."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from unanim.backend import Backend
from unanim.harness.runs import Attempt, RunSettings, Solver
from unanim.harness.shrinking.trials import Trials
from unanim.harness.solvers import BackendSolver, choose_solvers
from unanim.harness.verdict import Answer, Fault, RunStatus, Sense, Solution, find_faults
from unanim.model import Model
from unanim.reals.values import shown

KNOWER = "the fuzzer"
"""Who has found the known solution, in messages."""


class Watched(BackendSolver):
    """Answers with the strongest bound that it gave on the way, which a result does not keep."""

    @staticmethod
    def of(solver: Solver) -> Solver:
        if not isinstance(solver, BackendSolver):
            return solver
        return Watched(solver.name, solver.backend, solver.options)

    def attempt(self, case: Any, settings: RunSettings) -> Attempt:
        model: Model = case
        with closing(model.improving(**self._arguments(settings, settings.time_limit))) as found:
            bounds = [each.bound for each in found if each.bound is not None]
            result = found.result
        answer = Answer(
            RunStatus(result.status),
            Sense.of(model.sense),
            result.objective,
            result.bound,
            solutions=frozenset([result.values] if result else []),
            approximate=bool(model._problem.table.reals),
        )
        if bounds and answer.sense is not None:
            sign = answer.sense.sign
            strongest = sign * max(sign * bound for bound in bounds)
            if result.bound is None or sign * strongest > sign * result.bound:
                answer = replace(answer, status=RunStatus.FEASIBLE, bound=strongest)
        return Attempt(answer)


def fault_given(solution: Solution | None, model: Model, name: str, answer: Answer) -> Fault | None:
    """What is wrong with the answer. Values that are no solution of the model refute nothing."""
    answers = {name: answer}
    checker = model.checker()
    if solution is not None and checker.accepts([*solution]):
        worth = shown(checker.objective([*solution]))
        found = frozenset([solution])
        answers[KNOWER] = Answer(RunStatus.FEASIBLE, answer.sense, worth, solutions=found)
    return next(iter(find_faults(answers, hangs=True)), None)


def replay(
    model: Model, backend: str | Backend, solution: Sequence[int] | None, **settings: Any
) -> Fault | None:
    """What a reproducer calls: one watched run, in a process of its own."""
    (solver,) = choose_solvers([backend])
    with Trials() as trials:
        answer = trials.answer(Watched.of(solver), model, RunSettings(**settings))
    return fault_given(None if solution is None else tuple(solution), model, solver.name, answer)
