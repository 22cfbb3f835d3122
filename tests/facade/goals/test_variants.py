"""Assumptions, copies, and starting from the last solution."""

import copy
import pickle

import pytest

import unanim as cp
from unanim.backends.native import NativeBackend


def test_assumptions_hold_for_one_run(each_backend):
    m = cp.Model()
    x, colour = m.int_vars(0, 3, 2), m.choice_var(["red", "blue"])
    m.add(x[0] < x[1])
    m.maximize(x.sum())
    assert m.solve(each_backend, assume=[x <= 2]).objective == 3
    assert m.solve(each_backend, assume={x[0]: 0, colour: "blue"}).values == (0, 3, 1)
    assert m.solve(each_backend, assume=x[0] == 3).status == "infeasible"
    assert m.count(backend=each_backend, assume=[x[1] == 2]) == 4
    assert m.solve(each_backend).objective == 5
    with pytest.raises(cp.ModelError, match="another model"):
        m.solve(each_backend, assume=[cp.Model().bool_var()])


@pytest.mark.parametrize("duplicate", [cp.Model.copy, copy.copy])
def test_a_copy_and_its_original_grow_apart(each_backend, duplicate):
    m = cp.Model()
    x = m.int_vars(0, 2, 2, name="x")
    m.prefer(x[0] == 1)
    other = duplicate(m)
    y, z = other.int_var(0, 4, "y"), m.bool_var("z")
    other.add(y == x.sum(), x[0] == 2)
    other.prefer(y <= 0, per="unit")
    m.add(z == (x[1] > 0))
    assert [each.count(backend=each_backend) for each in (m, other)] == [9, 3]
    assert [each.solve(each_backend).objective for each in (m, other)] == [0, 3]
    assert [list(each.declared) for each in (m, other)] == [["x", "z"], ["x", "y"]]
    assert other.variables[0] is x[0] is m.variables[0]


def test_what_one_variant_declares_is_foreign_to_the_others():
    m = cp.Model()
    x = m.bool_var()
    first, second = m.copy(), m.copy()
    y, z = first.bool_var(), second.bool_var()
    uses = (m.add, m.prefer, m.maximize, m.project, second.add, lambda each: z | each)
    for use in (*uses, second.solve().__getitem__):
        with pytest.raises(cp.ModelError, match="another model"):
            use(x | y if use != m.project else y)
    with pytest.raises(cp.ModelError, match="after solving"):
        m.solve()[y]


def test_a_long_line_of_copies_can_be_pickled_and_saved(tmp_path):
    m = cp.Model()
    last = m.int_var(0, 1)
    for _ in range(400):
        m = m.copy()
        m.add(last == (last := m.int_var(0, 1)))
    m.save(tmp_path / "model.json")
    assert pickle.loads(pickle.dumps(m)).count() == cp.load(tmp_path / "model.json").count() == 2


class Recording(NativeBackend):
    def run(self, flat, request):
        self.hint = dict(request.hint)
        return super().run(flat, request)


def test_a_changed_model_starts_from_its_last_solution():
    m, backend = cp.Model(), Recording()
    x = m.int_vars(0, 9, 3)
    m.solve(backend, hint={x: [7, 8, 9]})
    m.add(x[0] != x[1])
    assert m.solve(backend).values == m.copy().solve(backend).values == (7, 8, 9)
    assert m.solve(backend, hint={}).values != (7, 8, 9) and not backend.hint


def test_solving_an_unchanged_model_again_repeats_the_search():
    m, backend = cp.Model(), Recording()
    m.int_vars(0, 9, 3)
    m.solve(backend)
    m.solve(backend)
    assert not backend.hint


def test_native_mends_the_last_solution_rather_than_finding_another():
    m = cp.Model()
    x = m.bool_vars((6, 10))
    m.add(x.sum(0) == 1)
    before = m.solve("native", hint={x: [[day % 6 == at for day in range(10)] for at in range(6)]})
    m.add(~x[0, 0])
    assert (m.solve("native")[x] != before[x]).sum() == 2
