"""Models with known answers, and ways to make the calling process need help with them."""

import time

import unanim as cp
from unanim import models
from unanim.backends.portfolio import splitting
from unanim.backends.portfolio.explorer import Explorer
from unanim.backends.portfolio.racing import race
from unanim.backends.portfolio.racing.member import Member
from unanim.backends.portfolio.racing.standing import Update
from unanim.parallel.isolation import fork

QUEENS = {8: 92, 9: 352, 10: 724}


def ready_made(name, **parameters):
    (instance,) = models.find(name).instances(parameters)
    return instance.build().model


def packing():
    """Has a row that native takes whole and CP-SAT does not. The optimum is 11 + 100."""
    model = cp.Model()
    bins, loads = model.int_vars(0, 2, 7), model.int_vars(0, 33, 3)
    model.add(cp.bin_packing(bins, [7, 6, 5, 5, 4, 3, 3], loads=loads))
    model.minimize(loads.max() + 100)
    return model


def skip_openings(monkeypatch):
    # A fork would inherit the patches that hold the caller back.
    monkeypatch.setattr(fork, "is_safe", lambda: False)
    for module in (race, splitting):
        monkeypatch.setattr(module, "SHORTEST_OPENING_SECONDS", 0.0)
        monkeypatch.setattr(module, "OPENING_SECONDS", 0.0)
    monkeypatch.setattr(race, "RACE_OPENING_SECONDS", 0.0)
    monkeypatch.setattr(race, "STALL_SECONDS", 0.0)


def slow_the_callers_count(monkeypatch):
    """Other processes import the engine afresh, so they run at full speed."""
    advance = Explorer.advance

    def slowly(explorer):
        time.sleep(0.02)
        explorer.enumerator.slice = 500
        return advance(explorer)

    skip_openings(monkeypatch)
    monkeypatch.setattr(Explorer, "advance", slowly)


def idle_the_callers_search(monkeypatch, *updates):
    """The caller's own member makes these updates, and then only its trivial bound."""
    waiting = list(updates)

    def idly(member, *arguments):
        time.sleep(0.01)
        return waiting.pop(0) if waiting else Update("native", None, member.optimiser.bound())

    skip_openings(monkeypatch)
    monkeypatch.setattr(Member, "search", idly)
