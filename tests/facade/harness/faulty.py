"""Back ends with a planted fault, each a thin layer over the native one."""

import os
import signal
import time
from dataclasses import replace
from itertools import pairwise

from unanim.backend import Finished, Found, Goal
from unanim.backends.native import NativeBackend
from unanim.errors import UnsupportedError

PLANTED_COEFFICIENT = 7


class DropsSolution(NativeBackend):
    """Loses the greatest solution, consistently in its lists and its counts."""

    def run(self, flat, request):
        if request.goal is Goal.SOLVE:
            yield from super().run(flat, request)
            return
        events = list(super().run(flat, replace(request, goal=Goal.ENUMERATE)))
        solutions = sorted(one for event in events[:-1] for one in event.solutions)[:-1]
        yield Found(solutions)
        yield replace(events[-1], count=len(solutions))


class Miscounts(NativeBackend):
    def run(self, flat, request):
        for event in super().run(flat, request):
            yield replace(event, count=event.count + 1) if request.goal is Goal.COUNT else event


class ClaimsWorseOptimum(NativeBackend):
    """Calls the worst solution the best."""

    def run(self, flat, request):
        if flat.objective is not None:
            flat.objective.coefficients = [-factor for factor in flat.objective.coefficients]
        for event in super().run(flat, request):
            yield replace(event, bound=None)


class MisreadsOneCoefficient(NativeBackend):
    """Finds no solution to any model with a certain coefficient."""

    def run(self, flat, request):
        if PLANTED_COEFFICIENT in map(abs, flat.linears.coefficients):
            yield Finished(exhausted=True, count=0)
        else:
            yield from super().run(flat, request)


class TightensOneCoefficient(NativeBackend):
    """Reads `<=` as `<` in each row with a certain coefficient, and so loses a few solutions."""

    def run(self, flat, request):
        rows = flat.linears
        for row, (start, end) in enumerate(pairwise(rows.starts)):
            if PLANTED_COEFFICIENT in rows.coefficients[start:end]:
                rows.bounds[row] -= 1
        yield from super().run(flat, request)


class InventsSolution(NativeBackend):
    def run(self, flat, request):
        yield Found([flat.lower[: flat.declared]])
        yield Finished(exhausted=False)


class Crashes(NativeBackend):
    def run(self, flat, request):
        if "circuit" in {row.kind for row in flat.rows}:
            os.kill(os.getpid(), signal.SIGKILL)
        yield from super().run(flat, request)


class Hangs(NativeBackend):
    def run(self, flat, request):
        if "circuit" in {row.kind for row in flat.rows}:
            time.sleep(600)
        yield from super().run(flat, request)


class Gluttonous(NativeBackend):
    def run(self, flat, request):
        held = b"x" * 400_000_000
        time.sleep(len(held))
        yield


class GivesUp(NativeBackend):
    def run(self, flat, request):
        yield Finished(exhausted=False)


class Refuses(NativeBackend):
    def run(self, flat, request):
        raise UnsupportedError("too hard for me")
