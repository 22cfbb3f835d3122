"""Checks a learning engine's reasoning by brute force, without trusting any propagator.

    audit(flat, seed)                      # every explanation and learned clause, on a small model
    audit(flat, seed, extend=add_mine)     # with more constraints: `add_mine(builder)`
    audit_search(flat, [solution], 2000)   # learned clauses against known solutions, on a large one

A *point* is a solution with values for the engine's own variables too. Flags take their values
from their meaning. Other own variables, such as order Booleans, have no meaning outside the
engine: they take every combination of values that a plain search under the solution accepts.
"""

import random
from itertools import islice

import numpy as np

from tests.backends.flat_oracle import brute_force, holds
from unanim.backends.native import problem_of
from unanim.native.kernel.domains import FLAG
from unanim.native.kernel.engine import CONFLICT, CONSISTENT, NEVER
from unanim.native.kernel.literals import at_least, at_most, value_of, variable_of
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.kernel.trail import ENTRY
from unanim.native.learning.activity import Activity
from unanim.native.learning.analysis import Analysis
from unanim.native.learning.explainer import Explainer
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.loading.load import add_constraints, finish
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.settings import Settings, Statistics

MOST_SOLUTIONS_COMPLETED = 100
MOST_COMPLETIONS = 4


def load(flat, learning=True, extend=None, prepare=None):
    """A builder that holds the model, at its root fixpoint unless it is not `feasible`."""
    builder = Builder(problem_of(flat), Settings(), learning)
    if prepare is not None:
        prepare(builder)
    add_constraints(builder)
    if extend is not None:
        extend(builder)
    finish(builder)
    builder.require(builder.feasible and builder.engine.propagate() == CONSISTENT)
    return builder


def wake_filters(builder):
    """Filters rest while they find little, which would hide them from a test."""
    due_times = builder.filter_scheduler.due_times
    for number in range(len(due_times)):
        due_times[number] = 0
        builder.engine.schedule.alarm = 0


def free_variables(domains):
    return [v for v in range(2, len(domains.lowers), 2) if not domains.is_fixed(v)]


def decide_at_random(domains, variable, chooser):
    """Open a level and narrow a free variable."""
    lower, upper = domains.lower(variable), domains.upper(variable)
    value = domains.value_from(variable, chooser.randint(lower, upper))
    domains.open_level()
    if domains.is_tracked(variable) and chooser.random() < 0.6:
        chooser.choice([domains.remove, domains.remove, domains.fix])(variable, value, NO_REASON)
    elif value == upper or (value > lower and chooser.random() < 0.5):
        domains.set_lower(variable, value, NO_REASON)
    else:
        domains.set_upper(variable, value, NO_REASON)


def listed(stack):
    return [stack.items[place] for place in range(stack.size)]


def described(literals):
    return [
        f"v{variable_of(item) >> 1} <= {-value_of(item)}"
        if variable_of(item) & 1
        else f"v{variable_of(item) >> 1} >= {value_of(item)}"
        for item in literals
    ]


class Points:
    """The points of some solutions. `v1` in a message is the model's first variable."""

    def __init__(self, builder, solutions, chooser):
        self.engine, self.domains, self.chooser = builder.engine, builder.domains, chooser
        domains = self.domains
        count = len(domains.roles)
        flags = [index for index in range(count) if domains.roles[index] == FLAG]
        if count - len(flags) - 1 > len(builder.problem.lower):
            sample = chooser.sample(solutions, min(len(solutions), MOST_SOLUTIONS_COMPLETED))
            rows = [row for solution in sample for row in self.completions(solution)]
        else:
            rows = [[0, *solution, *[0] * len(flags)] for solution in solutions]
        values = np.array(rows, dtype=np.int64).reshape(len(rows), count).T
        for flag in flags:
            values[flag] = values[domains.partners[flag] >> 1] == domains.origins[flag]
        self.signed = np.stack([values, -values], axis=1).reshape(2 * count, len(rows))

    def completions(self, solution):
        domains = self.domains
        domains.open_level()
        fits = all(
            domains.fix(engine_variable(variable), value, NO_REASON)
            for variable, value in enumerate(solution)
        )
        rows = list(islice(self.leaves(), MOST_COMPLETIONS)) if fits else []
        self.engine.backtrack(0)
        assert rows, f"propagation rejects the solution {solution}"
        return rows

    def leaves(self):
        domains = self.domains
        if self.engine.propagate() == CONFLICT:
            return
        free = free_variables(domains)
        if not free:
            yield list(domains.lowers)[::2]
            return
        level, variable = domains.level, self.chooser.choice(free)
        middle = (domains.lower(variable) + domains.upper(variable)) // 2
        for half in self.chooser.sample(
            [at_most(variable, middle), at_least(variable, middle + 1)], 2
        ):
            domains.open_level()
            domains.make_true(half, NO_REASON)
            yield from self.leaves()
            self.engine.backtrack(level)

    def truths(self, literals):
        """For each literal and each point, whether the literal holds."""
        bounds = np.array([value_of(item) for item in literals], dtype=np.int64)
        return self.signed[[variable_of(item) for item in literals]] >= bounds[:, None]

    def check_implied(self, premises, conclusions, what):
        """Every point that has all `premises` has one of the `conclusions`."""
        wrong = self.truths(premises).all(axis=0) & ~self.truths(conclusions).any(axis=0)
        assert not wrong.any(), (
            f"{what} is wrong: {described(premises)} => {described(conclusions)} "
            f"fails for {self.signed[2::2, wrong.argmax()].tolist()}"
        )

    def check_root(self):
        roots = np.array(list(self.domains.root_lowers), dtype=np.int64)
        assert (self.signed >= roots[:, None]).all(), "a fact of the root excludes a solution"


class Audit:
    """Dives by random decisions, and learns from each conflict."""

    def __init__(self, flat, builder, solutions, chooser):
        self.engine, self.domains, self.chooser = builder.engine, builder.domains, chooser
        self.flat, self.builder = flat, builder
        self.points = Points(builder, solutions, chooser)
        self.has_solutions = bool(solutions)
        self.explainer = Explainer(self.engine)
        self.analysis = Analysis(self.engine, Activity(self.domains))
        self.is_refuted = False

    def take_premises(self, entry):
        premises = listed(self.explainer.premises.literals)
        self.explainer.premises.literals.clear()
        late = [item for item in premises if not self.domains.was_true(item, entry)]
        assert not late, f"the premises {described(late)} did not hold yet"
        return premises

    def check_entries(self):
        """Explanations are lazy, so they are asked for when the trail is longest."""
        domains = self.domains
        starts = {domains.end_of_level(level) for level in range(domains.level)}
        for entry in range(min(starts, default=domains.end), domains.end, ENTRY):
            if entry in starts:
                continue
            assert domains.reason_at(entry) != NO_REASON, "a change has no reason"
            variable = domains.variable_at(entry)
            weakest = domains.lower_before(variable, entry) + 1
            strongest = domains.lower_before(variable, entry + ENTRY)
            for value in {weakest, self.chooser.randint(weakest, strongest), strongest}:
                self.explainer.explain_entry(entry, value)
                conclusion = at_least(variable, value)
                self.points.check_implied(self.take_premises(entry), [conclusion], "an explanation")

    def learn(self, keep):
        domains, analysis = self.domains, self.analysis
        if domains.level > 0:
            self.explainer.explain_conflict()
            self.points.check_implied(self.take_premises(domains.end), [], "a conflict")
        if not analysis.analyse():
            assert not self.has_solutions, "a model with solutions was refuted"
            self.is_refuted = True
            return
        clause = listed(analysis.clause)
        self.points.check_implied([], clause, "a learned clause")
        assert all(domains.is_false(item) for item in clause)
        if keep:
            self.engine.backtrack(analysis.backjump_level)
            assert not domains.is_false(clause[0]), "a learned clause asserts nothing"
            reason = NO_REASON
            if len(clause) > 1:
                reason = self.engine.clauses.attach(analysis.clause, analysis.glue, 0)
            domains.make_true(clause[0], reason)

    def dive(self, keep):
        """Go on to a conflict or a solution. Kept clauses soon leave no conflict to check."""
        domains, chooser = self.domains, self.chooser
        while (state := self.engine.propagate()) == CONSISTENT:
            free = free_variables(domains)
            if not free:
                values = list(domains.lowers)[2::2]
                assert holds(self.flat, values), f"propagation accepts {values}"
                break
            # Several decisions between two fixpoints reach conflicts that pruning would prevent,
            # but leave no level to jump back to.
            count = 1 if keep else chooser.choice([1, 2, 4, 8])
            for variable in chooser.choices(free, k=count):
                if not domains.is_fixed(variable):
                    decide_at_random(domains, variable, chooser)
            wake_filters(self.builder)
        self.check_entries()
        if state == CONFLICT:
            self.learn(keep)
        if state != CONFLICT or not keep:
            self.engine.backtrack(0)
        self.points.check_root()
        return state == CONFLICT


def audit(flat, seed, extend=None, solutions=None, dives=12, prepare=None):
    """Audit a small model, and return the number of conflicts met.

    `prepare` and `extend` are called with the builder before and after the model is posted.
    If `extend` breaks symmetries or bounds the objective, pass the `solutions` that it must keep.
    """
    solutions = brute_force(flat) if solutions is None else solutions
    builder = load(flat, True, extend, prepare)
    if not builder.feasible:
        assert not solutions, "a model with solutions was refuted at the root"
        return 0
    auditor = Audit(flat, builder, solutions, random.Random(seed))
    conflicts = 0
    for dive in range(dives):
        if not auditor.is_refuted:
            conflicts += auditor.dive(keep=3 * dive >= 2 * dives)
    return conflicts


def audit_search(flat, solutions, conflicts, extend=None):
    """Run the real learning search for up to `conflicts` conflicts, and return its statistics.

    Nothing that it learns may exclude one of the known `solutions`. It sets other solutions
    aside, and stops early if it reaches a known one.
    """
    builder = load(flat, True, extend)
    assert builder.feasible
    engine, size = builder.engine, len(flat.lower)
    points = Points(builder, solutions, random.Random(0))
    statistics = Statistics()
    search = ConflictDriven(builder, statistics)
    checked = found = 0
    while statistics.failures + found < conflicts:
        # Early restarts, each with a clean-up, leave the most room for a fault in those.
        search.restarts.clause_limit = 10
        search.conflicts_left = min(search.conflicts_left, 25)
        outcome = search.run(20)
        assert outcome != EXHAUSTED, "the search lost a known solution"
        if statistics.failures > checked:
            checked = statistics.failures
            points.check_implied([], listed(search.analysis.clause), "a learned clause")
        if outcome == SOLUTION:
            solution = search.solution(size)
            assert holds(flat, solution), f"{solution} is no solution"
            if tuple(solution) in solutions:
                break
            found += 1
            search.exclude(list(range(size)), solution)
    engine.backtrack(0)
    engine.pause_at = NEVER
    assert engine.propagate() == CONSISTENT
    points.check_root()
    for solution in solutions:
        points.completions(solution)
    return statistics
