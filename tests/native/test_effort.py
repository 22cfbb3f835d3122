"""The effort policy, on workers that only count their work."""

import pytest

from unanim.native.problem import Problem
from unanim.native.settings import IMPROVING, PROVING, Settings
from unanim.native.workers.effort import HEAD_START, Effort
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import BOUNDING, DEPTH_FIRST, EXPERT, LEARNING, LOCAL
from unanim.native.workers.worker import Worker

TOP = 10**9


class Idler(Worker):
    def step(self, incumbent, work):
        self.spent += work


class Improver(Worker):
    def step(self, incumbent, work):
        self.spent += work
        incumbent.accept([incumbent.objective - 1])


class Creeper(Worker):
    def step(self, incumbent, work):
        self.spent += work
        incumbent.raise_bound(incumbent.bound + 1)


class Refused(Worker):
    def step(self, incumbent, work):
        self.spent += work
        self.note_progress()
        incumbent.offer({0: -1})


def run(workers, work, settings=None):
    problem = Problem([0], [TOP])
    problem.objective = {0: 1}
    incumbent = Incumbent(problem, settings or Settings())
    incumbent.accept([TOP])
    effort = Effort(incumbent, workers)
    while effort.work < work and effort.take_turn():
        pass
    return effort


def learning():
    return Idler("learning", LEARNING, 0)


@pytest.mark.parametrize(
    ("kind", "role", "least", "most"),
    [
        (Improver, LOCAL, 4, LOCAL.peak + 1),
        (Idler, LOCAL, LOCAL.floor, 0.3),
        (Refused, LOCAL, LOCAL.floor, 0.3),
        (Creeper, BOUNDING, BOUNDING.floor, 0.2),
    ],
)
def test_work_follows_real_progress(kind, role, least, most):
    tree, other = learning(), kind("other", role, 1 << 20)
    run([other, tree], 1 << 27)
    assert least < other.spent / tree.spent < most


def test_an_easy_model_sees_only_depth_first_search():
    workers = [Idler("local", LOCAL, 1 << 20), Idler("depth first", DEPTH_FIRST, 0), learning()]
    run(workers, HEAD_START // 2)
    assert [worker.spent > 0 for worker in workers] == [False, True, False]


@pytest.mark.parametrize(("rival", "least", "most"), [(LEARNING, 0.02, 0.1), (LOCAL, 5, 20)])
def test_depth_first_search_without_pace_yields_only_to_learning(rival, least, most):
    tree, other = Idler("depth first", DEPTH_FIRST, 0), Idler("other", rival, 1 << 20)
    run([tree, other], 1 << 27)
    assert least < tree.spent / other.spent < most


def test_a_heuristic_that_has_never_found_a_solution_fades_sooner():
    effort = run([Idler("lucky", LOCAL, 1 << 20), Idler("luckless", LOCAL, 1 << 20)], 1 << 24)
    lucky, luckless = effort.accounts
    luckless.worker.spent = lucky.worker.spent
    lucky.solutions = 1
    assert effort.share(lucky) > 2 * effort.share(luckless)


def test_an_opening_goes_alone():
    opener, tree = Idler("expert", EXPERT, 0), learning()
    opener.is_opening = True
    run([opener, tree], 1 << 26)
    assert tree.spent == 0


def test_eager_workers_all_start_at_once():
    settings = Settings()
    settings.is_eager = True
    workers = [Idler("local", LOCAL, 0), Idler("expert", EXPERT, 0), learning()]
    workers[1].is_opening = True
    run(workers, 1000, settings)
    assert all(worker.spent > 0 for worker in workers)


@pytest.mark.parametrize(("focus", "favours_tree"), [(PROVING, True), (IMPROVING, False)])
def test_a_focus_shifts_the_work(focus, favours_tree):
    settings = Settings()
    settings.focus = focus
    tree, local = learning(), Idler("local", LOCAL, 1 << 26)
    run([local, tree], 1 << 27, settings)
    assert (tree.spent > local.spent) == favours_tree


def test_gains_are_credited_and_retired_workers_rest():
    finder, bounder, retired = Improver("a", LOCAL, 0), Creeper("b", BOUNDING, 0), learning()
    retired.is_retired = True
    effort = run([finder, bounder, retired], 1 << 24)
    found, bounded, rested = effort.accounts
    assert (found.solutions, found.bounds) == (TOP - effort.incumbent.objective, 0)
    assert (bounded.solutions, bounded.bounds) == (0, effort.incumbent.bound)
    assert (effort.incumbent.found_by, rested.turns) == ("a", 0)


@pytest.mark.parametrize(
    ("kind", "role", "leads"),
    [(Improver, LOCAL, True), (Idler, LOCAL, False), (Improver, DEPTH_FIRST, False)],
)
def test_only_a_heuristic_that_keeps_improving_leads(kind, role, leads):
    effort = run([kind("other", role, 1 << 20), learning()], 1 << 27)
    assert effort.is_led_by_heuristic() == leads
