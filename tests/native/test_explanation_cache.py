"""A remembered explanation may serve only the very change that it was given for."""

import pytest

from unanim.native.kernel.engine import CONSISTENT, Engine
from unanim.native.kernel.literals import at_least
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.learning.cache import CAPACITY
from unanim.native.learning.explainer import Explainer


class AtLeastEither(Propagator):
    """`result >= max(causes)`. It counts its explanations, and may repeat their premise."""

    def __init__(self, engine, causes, result, copies):
        super().__init__(engine.domains, CHEAP, 1)
        self.causes, self.result, self.copies, self.explanations = causes, result, copies, 0
        engine.add(self)
        for cause in causes:
            engine.watch_lower(cause, self)

    def propagate(self):
        most = max(map(self.domains.lower, self.causes))
        return self.domains.set_lower(self.result, most, self.lazy_reason(0))

    def explain(self, premises, detail, value, entry):
        self.explanations += 1
        cause = max(self.causes, key=lambda each: self.domains.lower_before(each, entry))
        for _ in range(self.copies):
            premises.add_lower(cause, value)


class Scene:
    def __init__(self, copies=1):
        self.engine = Engine(True)
        self.domains = self.engine.domains
        self.x, self.y, self.result = (self.domains.new_variable(0, 9) for _ in range(3))
        self.propagator = AtLeastEither(self.engine, [self.x, self.y], self.result, copies)
        self.explainer = Explainer(self.engine)
        assert self.engine.propagate() == CONSISTENT

    def decide(self, variable, value):
        self.domains.open_level()
        self.domains.set_lower(variable, value, NO_REASON)
        assert self.engine.propagate() == CONSISTENT

    def why(self, value):
        self.explainer.explain_entry(self.domains.entry_implying(self.result, value), value)
        literals = self.explainer.premises.literals
        found = {literals.items[place] for place in range(literals.size)}
        literals.clear()
        return found


def test_an_explanation_outlasts_the_levels_above_it():
    scene = Scene()
    scene.decide(scene.x, 5)
    for _ in range(3):
        scene.decide(scene.y, 2)
        assert scene.why(5) == {at_least(scene.x, 5)}
        scene.engine.backtrack(1)
    assert scene.propagator.explanations == 1


def test_another_change_in_the_same_place_is_explained_anew():
    scene = Scene()
    for cause in (scene.x, scene.y):
        scene.decide(cause, 5)
        assert scene.why(5) == {at_least(cause, 5)}
        scene.engine.backtrack(0)


@pytest.mark.parametrize("values", [(5, 3), (3, 5)])
def test_each_bound_has_its_own_explanation(values):
    scene = Scene()
    scene.decide(scene.x, 5)
    for value in values:
        assert scene.why(value) == {at_least(scene.x, value)}


def test_what_is_forgotten_for_want_of_room_is_explained_anew():
    scene = Scene(copies=CAPACITY + 1)
    scene.decide(scene.x, 5)
    scene.decide(scene.y, 7)
    for value, cause in (5, scene.x), (7, scene.y), (5, scene.x):
        assert scene.why(value) == {at_least(cause, value)}
    assert scene.propagator.explanations == 3
