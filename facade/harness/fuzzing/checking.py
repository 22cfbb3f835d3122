"""Puts one case to each solver, and judges the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from unanim.errors import ModelError
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.fuzzing.planted.cases import PlantedCase, best_of, make_planted_case
from unanim.harness.fuzzing.planted.plant import SHAPES
from unanim.harness.runs import RunSettings, Solver, failure
from unanim.harness.shrinking.claims import Explaining, Watched, fault_given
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
    """Plain `native` also stands for its eager mode, and for each search loop alone."""
    variants = {solver.name: solver for solver in solvers}
    if "native" in variants:
        variants.setdefault("native+eager=true", BackendSolver.parse("native+eager=true"))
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
        return _PlantedRuns(case, self.limits, ask).check(solvers)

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


class _PlantedRuns:
    """Every variant of the model keeps its best solutions, so one of them tests all claims."""

    def __init__(self, case: PlantedCase, limits: RunSettings, ask: Ask) -> None:
        self._case = case
        self._limits = replace(limits, seed=case.solver_seed)
        self._ask = ask
        self._runs: list[tuple[Solver, Model, Answer]] = []
        self._best = case.solution

    def check(self, solvers: list[Solver]) -> Checked:
        model = self._case.model
        has_reals = bool(model._problem.table.reals)
        if has_reals:
            # Options do not apply to real variables.
            solvers = [solver for solver in solvers if not getattr(solver, "options", None)]
        outcomes = {}
        for solver in solvers:
            answer = self._solve(Watched.of(solver), model)
            outcomes[solver.name] = _outcome(answer)
            if answer.status is RunStatus.INFEASIBLE:
                self._solve(Explaining.of(solver), model)
        if not has_reals:
            self._challenge(solvers)
        suspicions = self._suspicions()
        outcomes |= dict.fromkeys(suspicions.keys() & outcomes, FAULTY)
        return Checked(outcomes, [*suspicions.values()])

    def _challenge(self, solvers: list[Solver]) -> None:
        model = self._case.model
        if self._best is None or model.objective is not None:
            plain = _for_plain_search(model, self._best)
            self._solve(Watched.parse("native"), plain, REFEREE_TIME)
        if self._case.is_squeezed and model.objective is not None and self._best is not None:
            squeezed = _squeezed(model, self._best)
            for solver in solvers:
                self._solve(Watched.of(solver), squeezed)

    def _solve(self, solver: Solver, model: Model, share: float = PLANTED_TIME) -> Answer:
        limits = self._limits
        if solver.name.startswith("native") and limits.workers == 1:
            share = min(share, NATIVE_TIME)
        answer = self._ask(solver, model, replace(limits, time_limit=limits.time_limit * share))
        self._runs.append((solver, model, answer))
        self._best = best_of(model, [*filter(None, [self._best]), *answer.solutions])
        return answer

    def _suspicions(self) -> dict[str, Suspicion]:
        # Shrinking needs runs that end however busy the machine is.
        patient = replace(self._limits, time_limit=2 * self._limits.time_limit * PLANTED_TIME)
        return {
            solver.name: Suspicion(fault, model, [solver], patient, self._best)
            for solver, model, answer in reversed(self._runs)
            if (fault := fault_given(self._best, model, solver.name, answer))
        }


def _outcome(answer: Answer, is_listing: bool = False) -> str:
    if answer.status is RunStatus.UNSUPPORTED:
        return UNSUPPORTED
    return CHECKED if answer.conclusive and (answer.exhaustive or not is_listing) else TIMED_OUT


def _for_plain_search(model: Model, start: Solution | None) -> Model:
    """Advice turns native's specialists off, so this search shares none of their bounds."""
    plain = model.copy()
    plain.branch(plain.variables[:1])
    plain.hint(dict(zip(plain.variables, start or (), strict=False)))
    return plain


def _squeezed(model: Model, best: Solution) -> Model:
    """With nothing worse allowed, a search that loses the best solutions finds none at all."""
    squeezed, objective = model.copy(), model.objective
    assert objective is not None
    value = model.checker().objective([*best])
    squeezed.add(objective >= value if model.sense == "maximize" else objective <= value)
    squeezed.hint({})
    return squeezed
