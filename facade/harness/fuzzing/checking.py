"""Puts one case to each solver, and judges the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from unanim.errors import ModelError
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.fuzzing.planted.cases import PlantedCase, best_of, make_planted_case
from unanim.harness.fuzzing.planted.plant import SHAPES
from unanim.harness.runs import RunSettings, Solver, failure
from unanim.harness.shrinking.claims import Watched, fault_given
from unanim.harness.solvers import BackendSolver, BruteForce, answer_from
from unanim.harness.verdict import Answer, Dispute, Fault, RunStatus, Solution, find_faults
from unanim.model import Model

Ask = Callable[[Solver, Model, RunSettings], Answer]

CHECKED, UNSUPPORTED, TIMED_OUT, FAULTY = OUTCOMES = (
    "checked",
    "unsupported",
    "timed out",
    "faulty",
)
SMALL, PLANTED = "small", "planted"
# The periods share no factor with each other, nor with those by which small cases take turns.
PLANTED_PERIOD = 11
LOOP_PERIOD = 3
# The bounds of an unfinished run are checked too, so a planted case gets a part of the time limit.
PLANTED_TIME = 0.1
NATIVE_TIME = 0.01
REFEREE_TIME = 0.002


class Suspicion(NamedTuple):
    """A fault, with all that it takes to see it again."""

    fault: Fault
    model: Model
    solvers: Sequence[Solver]
    question: RunSettings
    solution: Solution | None = None


@dataclass(frozen=True)
class Checked:
    outcomes: dict[str, str] = field(default_factory=dict)
    """For each solver that was asked."""
    suspicions: list[Suspicion] = field(default_factory=list)


@dataclass
class ForcedLoop(BackendSolver):
    """It takes only the cases of its turn."""

    turn: int = 0


def with_variants(solvers: Sequence[Solver]) -> list[Solver]:
    """Plain `native` also stands for each search loop alone."""
    variants = {solver.name: solver for solver in solvers}
    if "native" in variants:
        for turn, name in enumerate(["native+learning=true", "native+learning=false"]):
            variants.setdefault(name, replace(ForcedLoop.parse(name), turn=turn))
    return list(variants.values())


@dataclass(frozen=True)
class Checks:
    solvers: Sequence[Solver]
    seed: int
    limits: RunSettings
    models: Sequence[str] = ()
    """The kinds of model that take turns; by default, mostly small ones."""

    def __post_init__(self) -> None:
        kinds = [SMALL, PLANTED, *sorted(SHAPES)]
        for kind in self.models:
            if kind not in kinds:
                raise ModelError(f"there are no {kind!r} models: choose from {', '.join(kinds)}")

    def run(self, number: int, ask: Ask) -> Checked:
        solvers = [
            solver
            for solver in self.solvers
            if not isinstance(solver, ForcedLoop) or solver.turn == number % LOOP_PERIOD
        ]
        kinds = self.models or [*[SMALL] * (PLANTED_PERIOD - 1), PLANTED]
        turn, place = divmod(number, len(kinds))
        if kinds[place] == SMALL:
            return self._check_small(number, solvers, ask)
        shape = sorted(SHAPES)[turn % len(SHAPES)] if kinds[place] == PLANTED else kinds[place]
        try:
            case = make_planted_case(self.seed, number, shape)
        except Exception as error:
            fault = Fault(Dispute.ERROR, "", f"making a {shape} failed: {failure(error).note}")
            return Checked(suspicions=[Suspicion(fault, Model(), [], self.limits)])
        return self._check_planted(case, solvers, ask)

    def _check_small(self, number: int, solvers: list[Solver], ask: Ask) -> Checked:
        case = make_case(self.seed, number, self.limits)
        truths = [answer_from(case.solutions, case.model, question) for question in case.questions]
        checked = Checked()
        for solver in solvers:
            for question, truth in zip(case.questions, truths, strict=True):
                answer = ask(solver, case.model, question)
                faults = find_faults({solver.name: answer, BruteForce.name: truth}, hangs=True)
                if faults:
                    checked.suspicions.append(Suspicion(faults[0], case.model, [solver], question))
                outcome = FAULTY if faults else _outcome(answer, question.listing)
                checked.outcomes[solver.name] = outcome
                if outcome != CHECKED:
                    break
        return checked

    def _check_planted(self, case: PlantedCase, solvers: list[Solver], ask: Ask) -> Checked:
        """Every variant of the model keeps its best solutions, so one of them tests all claims."""
        runs: list[tuple[Solver, Model, Answer]] = []
        question = replace(self.limits, seed=case.solver_seed)

        def attempt(solver: Solver, model: Model, share: float = PLANTED_TIME) -> None:
            if solver.name.startswith("native") and question.workers == 1:
                share = min(share, NATIVE_TIME)
            short = replace(question, time_limit=question.time_limit * share)
            watched = Watched.of(solver)
            runs.append((watched, model, ask(watched, model, short)))

        def best() -> Solution | None:
            found = [solution for _, _, answer in runs for solution in answer.solutions]
            return best_of(case.model, [*filter(None, [case.solution]), *found])

        for solver in solvers:
            attempt(solver, case.model)
        checked = Checked({solver.name: _outcome(answer) for solver, _, answer in runs})
        known = best()
        if known is None or case.model.objective is not None:
            attempt(
                BackendSolver.parse("native"), _for_plain_search(case.model, known), REFEREE_TIME
            )
        if case.is_squeezed and case.model.objective is not None and (known := best()):
            for solver in solvers:
                attempt(solver, _squeezed(case.model, known))
        known, faults = best(), {}
        # Shrinking needs runs that end however busy the machine is.
        patient = replace(question, time_limit=2 * question.time_limit * PLANTED_TIME)
        for solver, model, answer in runs:
            if solver.name not in faults and (
                fault := fault_given(known, model, solver.name, answer)
            ):
                faults[solver.name] = Suspicion(fault, model, [solver], patient, known)
        checked.outcomes.update(dict.fromkeys(faults.keys() & checked.outcomes, FAULTY))
        return replace(checked, suspicions=[*faults.values()])


def _outcome(answer: Answer, is_listing: bool = False) -> str:
    if answer.status is RunStatus.UNSUPPORTED:
        return UNSUPPORTED
    return CHECKED if answer.conclusive and (answer.exhaustive or not is_listing) else TIMED_OUT


def _for_plain_search(model: Model, start: Solution | None) -> Model:
    """Advice turns native's specialists off, so this search shares none of their bounds."""
    plain = model.copy()
    plain.branch(plain.variables[:1])
    plain._problem.hint = dict(enumerate(start or ()))
    return plain


def _squeezed(model: Model, best: Solution) -> Model:
    """With nothing worse allowed, a search that loses the best solutions finds none at all."""
    squeezed, objective = model.copy(), model.objective
    assert objective is not None
    value = model.checker().objective([*best])
    squeezed.add(objective >= value if model.sense == "maximize" else objective <= value)
    squeezed._problem.hint = {}
    return squeezed
