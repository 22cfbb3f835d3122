"""Holds all that a back end claims during a run against one solution that is known."""

from contextlib import closing
from dataclasses import replace
from typing import Any

from unanim.backend import Backend
from unanim.errors import BackendError
from unanim.harness.runs import Attempt, RunSettings, Solver
from unanim.harness.shrinking.trials import Trials
from unanim.harness.solvers import BackendSolver, choose_solvers
from unanim.harness.verdict import Answer, Fault, RunStatus, Sense, Solution, find_faults
from unanim.model import Model
from unanim.modelling.problem import DEFINITIONS
from unanim.reals.values import shown
from unanim.result import Status

KNOWER = "the fuzzer"
"""Who has found the known solution, in messages."""


class Watched(BackendSolver):
    """Answers with the strongest bound that it gave on the way, which a result does not keep."""

    @classmethod
    def of(cls, solver: Solver) -> Solver:
        if not isinstance(solver, BackendSolver):
            return solver
        return cls(solver.name, solver.backend, solver.options)

    @classmethod
    def replay(
        cls, model: Model, backend: str | Backend, solution: Solution | None, **settings: Any
    ) -> Fault | None:
        """What a reproducer calls: one run, in a process of its own."""
        (solver,) = choose_solvers([backend])
        with Trials() as trials:
            answer = trials.answer(cls.of(solver), model, RunSettings(**settings))
        return fault_given(solution, model, solver.name, answer)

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
            approximate=model._problem.is_approximate(),
        )
        if bounds and answer.sense is not None:
            sign = answer.sense.sign
            strongest = sign * max(sign * bound for bound in bounds)
            if result.bound is None or sign * strongest > sign * result.bound:
                answer = replace(answer, status=RunStatus.FEASIBLE, bound=strongest)
        return Attempt(answer)


class Explaining(Watched):
    """Answers by `explain`, and fails if the members of its conflict can hold together."""

    def attempt(self, case: Any, settings: RunSettings) -> Attempt:
        model: Model = case
        arguments = self._arguments(settings, settings.time_limit)
        explanation = model.explain(repairs=False, **arguments)
        if explanation.status is not Status.INFEASIBLE:
            return Attempt(Answer(RunStatus.UNKNOWN))
        # A conflict takes what defines the tasks for granted, and does not list it.
        given = [each for each in model.constraints if each.name == DEFINITIONS]
        conflict = model.subset(given, objective=False)
        conflict.add(member.expression for member in explanation.conflict)
        if conflict.solve(**arguments):
            raise BackendError("the conflict that it gives has a solution")
        return Attempt(Answer(RunStatus.INFEASIBLE))


def fault_given(solution: Solution | None, model: Model, name: str, answer: Answer) -> Fault | None:
    """What is wrong with the answer. Values that are no solution of the model refute nothing."""
    answers = {name: answer}
    checker = model.checker()
    if solution is not None and checker.accepts([*solution]):
        worth = shown(checker.objective([*solution]))
        found = frozenset([solution])
        answers[KNOWER] = Answer(RunStatus.FEASIBLE, answer.sense, worth, solutions=found)
    return next(iter(find_faults(answers, hangs=True)), None)
