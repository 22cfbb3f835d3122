"""Back ends for looking at what lowering writes and at how the facade treats a solver."""

from dataclasses import replace
from itertools import pairwise

from unanim.backend import Backend, Finished
from unanim.flat import UNGUARDED
from unanim.registry import load_backend


def assert_keeps_contract(flat):
    """The guarantees of docs/contributing/flat-model.md."""
    lower, upper, linears = flat.lower, flat.upper, flat.linears
    assert all(low <= high for low, high in zip(lower, upper, strict=True))
    for variable, values in flat.values.items():
        assert values == sorted(set(values))
        assert (values[0], values[-1]) == (lower[variable], upper[variable])
    for start, end in pairwise(linears.starts):
        assert len(set(linears.variables[start:end])) == end - start > 0
    assert 0 not in linears.coefficients
    literals = [guard for guard in linears.guards if guard != UNGUARDED] + flat.clauses.literals
    for row in flat.rows:
        arguments = row.arguments
        literals += arguments.get("present", [])
        if "divisor" in arguments:
            assert lower[arguments["divisor"]] >= 1
        if "index" in arguments:
            length = len(arguments.get("variables") or arguments["values"])
            assert 0 <= lower[arguments["index"]] <= upper[arguments["index"]] < length
        names = ("forward", "backward") if row.kind == "inverse" else ("successors",)
        for nodes in (arguments.get(name, []) for name in names):
            assert all(lower[node] >= 0 and upper[node] < len(nodes) for node in nodes)
        for name in ("durations", "demands"):
            assert all(lower[size] >= 0 for size in arguments.get(name, []))
    for variable in (max(literal, ~literal) for literal in literals):
        assert lower[variable] >= 0
        assert upper[variable] <= 1


class Recorder(Backend):
    """Takes every row, solves nothing, and keeps what it was given."""

    def version(self):
        return "recorder"

    def accepts(self, row, flat):
        return True

    def run(self, flat, request):
        self.flat, self.request = flat, request
        yield Finished(exhausted=True, count=0)


def lowered(model, counting=False):
    recorder = Recorder()
    (model.count if counting else model.solve)(backend=recorder)
    assert_keeps_contract(recorder.flat)
    return recorder.flat


class Scripted(Backend):
    """Plays back events; an exception among them is raised."""

    def __init__(self, *events):
        self.events = events
        self.closed = False

    def version(self):
        return "scripted"

    def run(self, flat, request):
        try:
            for event in self.events:
                if isinstance(event, BaseException):
                    raise event
                yield event
        finally:
            self.closed = True


class Strict(Backend):
    """Checks the flat model, and has a real back end solve it.

    It counts over the auxiliaries too, so a count is wrong unless they are all determined.
    """

    def __init__(self, name, decompose):
        self.inner = load_backend(name)
        self.decompose = decompose

    def version(self):
        return "strict"

    def accepts(self, row, flat):
        return not self.decompose and self.inner.accepts(row, flat)

    def run(self, flat, request):
        assert_keeps_contract(flat)
        if request.goal == "count":
            flat.declared = len(flat.lower)
            request = replace(request, distinct_on=range(flat.declared))
        return self.inner.run(flat, request)
