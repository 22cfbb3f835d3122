"""Arrays of expressions against NumPy on the same numbers."""

import pickle

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.facade.doubles import Scripted, lowered
from unanim.backend import Finished, Found

NUMBERS = {
    "a": np.array([[3, -1, 4, 1], [-5, 9, 2, -6], [5, 3, -5, 8]]),
    "b": np.array([2, -7, 1, 8]),
    "t": np.arange(24).reshape(2, 3, 4) % 7,
    "p": np.array([True, False, False, True]),
    "i": np.array(2),
    "j": np.array(1),
    "k": np.array([2, 0, 1]),
}
CONSTANTS = {"np": np, "w": np.array([[1, 2, 3, 4], [0, -1, 5, 2], [7, 1, 1, 3]])}
CODE = """
a + b; b - a; 3 - a; -a; +a; a * 2; w * a; a * w[0]; a * b; a // b; a % b; 20 // b; 7 % b; a ** 2
2 ** k; abs(a - b); b + range(4); [1, 2, 3, 4] - b; (1, 2, 3, 4) * b; w + i; i * w; w[0] - i
w // i; i % w[2]; np.int8(3) * a; a + np.uint64(1).item(); a * 0; 2 * (a + w) - a; i + b
a < b; a <= 3; w > a; 2 >= a; a == w; a != a[::-1]; w[0] == i; i < w; ~(a < b); ~p
p & (b > 0); p | (a > 2); p ^ (b > 1); True & p; p == (b > 1); p * b; (w > 1) & p; (w > 1) * a
a[1]; a[-1, -2]; a[:, 1]; a[::-1, 1:3]; a[None]; a[..., 0]; a[[0, 2], [1, 3]]; a[w > 2]
a[np.int64(1)]; b[[]]; (a + b)[1:, ::2]; (a < b).T[1]; (a * b)[2]; a.T; a.reshape(2, 6)
a.reshape((-1, 2)); a.ravel(); a.flatten(); t.transpose(2, 0, 1); t.swapaxes(0, 2); a.diagonal(1)
b[i]; a[i]; a[i, j]; a[:, i]; a[j, 1:]; a[0, i]; b[k]; a[k]; a[k, k]; a[range(3), k]; a[k, j]
a[k[:, None], k]; t[j, :, i]; t[..., i]; t[:, k, k]; t[j, ..., k]; t[None, j, i]; b[[i, 0]]
t[np.array([True, False]), i]; (a + 1)[i, j + 1]; b[k[i]]
a.sum(); a.sum(0); a.sum(axis=-1); t.sum(axis=(0, 2)); (w * a).sum(1); (a * b).sum(0); p.sum()
(a > 0).sum(1); a[:0].sum(0); a[:, :0].sum(); a[:, :0].sum(1) <= 0; a.max(); a.min(0); t.max((1, 2))
(a > -6).all(); (a > -7).all(); (a > 0).all(0); (a > 8).any(); (a > 4).any(1); p.any(); p[:0].all()
a @ b; w @ b; k @ a; a @ w.T; w.T @ a; b @ b; t @ b; t @ w.T; a.dot(b); sum(a); sum(b)
np.sum(a, axis=0); np.max(a); np.min(a, 1); np.all(p); np.any(p); np.prod(k + 1); np.trace(a)
np.diag(a, 1); np.fliplr(a); np.roll(b, 1); np.tile(b, 2); np.take(b, 1); np.cumsum(a); np.diff(a)
np.cumsum(t, axis=1); np.diff(a, axis=0); np.dot(w, b); np.where(p, a, 0); np.vstack([a, b, w])
np.concatenate([b, k]); np.stack([b, b + 1], axis=1); np.lib.stride_tricks.sliding_window_view(b, 2)
"""
EXPRESSIONS = [code.strip() for code in CODE.replace("\n", ";").split(";") if code.strip()]


def model_of_numbers():
    """Variables for `NUMBERS`, and a result in which they have those values."""
    model = cp.Model()
    variables = {
        name: model.bool_vars(4) if name == "p" else model.int_vars(-9, 9, numbers.shape)
        for name, numbers in NUMBERS.items()
    }
    values = [int(value) for numbers in NUMBERS.values() for value in numbers.ravel()]
    result = model.solve(Scripted(Found([values]), Finished(False)))
    return model, {name: x if x.ndim else x[()] for name, x in variables.items()}, result


@pytest.mark.parametrize("code", EXPRESSIONS)
def test_an_expression_has_numpys_value(code):
    model, variables, result = model_of_numbers()
    expected = eval(code, {**CONSTANTS, **NUMBERS})
    expression = eval(code, {**CONSTANTS, **variables})
    found = np.asarray(result[expression])
    assert (found.shape, found.dtype == bool) == (expected.shape, expected.dtype == bool)
    assert found.tolist() == expected.tolist()

    copied_result, copied = pickle.loads(pickle.dumps((result, expression)))
    assert np.array_equal(copied_result[copied], expected)

    model.add(variables[name] == numbers for name, numbers in NUMBERS.items())
    model.add(expression == expected)
    assert model.count() == 1


def test_an_index_out_of_range_does_not_spill_into_the_next_row():
    m = cp.Model()
    i, j = m.int_var(-1, 2), m.int_var(-3, 5)
    m.add(cp.array(np.arange(6).reshape(2, 3))[i, j] >= 0)
    assert {s.values for s in m.solutions()} == {(r, c) for r in range(2) for c in range(3)}


def test_a_constant_index_counts_from_the_end():
    m = cp.Model()
    q, i = m.int_vars([1, 2, 3], [1, 2, 3]), m.int_var(0, 0)
    result = m.solve()
    assert result[cp.element(q, -1)] == result[q[None][i, -1]] == 3
    with pytest.raises(IndexError):
        q[-4]


def test_a_boolean_element_stands_as_a_constraint():
    m = cp.Model()
    flags, i = m.bool_vars(2), m.int_var(0, 2)
    m.add(flags[i])
    assert sorted(s.values for s in m.solutions()) == [(0, 1, 1), (1, 0, 0), (1, 1, 0), (1, 1, 1)]


def test_functions_take_an_axis_and_broadcast():
    _, variables, result = model_of_numbers()
    a, p, numbers = variables["a"], variables["p"], NUMBERS["a"]
    assert result[cp.sum(list(a), axis=0)].tolist() == numbers.sum(0).tolist()
    assert result[cp.max([a[0], a[1]], axis=0)].tolist() == numbers[:2].max(0).tolist()
    assert result[cp.count(a, 3, axis=1)].tolist() == [1, 0, 1]
    assert result[cp.all_different(abs(a), axis=1)].tolist() == [False, True, False]
    assert result[cp.implies(p, a[0] > 1)].tolist() == [True, True, True, False]
    assert result[cp.element([10, 20, 30], variables["k"])].tolist() == [30, 10, 20]


def test_whole_floats_series_and_object_arrays_mix_in():
    _, variables, result = model_of_numbers()
    k = variables["k"]
    assert result[np.array([1.0, 2.0, 3.0]) @ k] == 5
    assert result[pd.Series([1, 2, 3]) * k].tolist() == [2, 0, 3]
    assert result[np.array(list(k)) + k].tolist() == [4, 0, 2]
    assert result[np.array(k.tolist())].tolist() == [2, 0, 1]


def test_an_array_of_comparisons_is_one_constraint():
    m = cp.Model()
    starts = m.int_vars(0, 99, (5, 4))
    m.add(starts[:, :-1] + np.arange(15).reshape(5, 3) <= starts[:, 1:])
    assert len(m.constraints) == 1
    assert lowered(m).linears.starts == list(range(0, 32, 2))


def test_a_recurrence_does_not_double_its_terms():
    m = cp.Model()
    first = state = m.bool_vars(2)
    step = np.array([[1, 1], [1, 0]])
    for _ in range(60):
        state = step @ state
    m.add(state[1] == int(np.linalg.matrix_power(step, 60)[1, 0]))
    assert [s[first].tolist() for s in m.solutions()] == [[True, False]]


def test_large_values_are_exact():
    m = cp.Model()
    x = m.int_vars([0, 2**61], [0, 2**61])
    result = m.solve(Scripted(Found([[0, 2**61]]), Finished(False)))
    assert result[(x * [2**40, 1]).sum() + 1] == 2**61 + 1
    assert result[x + x].tolist() == [0, 2**62]


def test_a_matrix_counts_as_an_array_and_a_masked_cell_is_refused():
    x = cp.Model().int_var(0, 9)
    assert str(x + np.array([[1, 2]]).view(np.matrix)) == str(x + np.array([[1, 2]]))
    with pytest.raises(cp.ModelError, match="masked"):
        x + np.ma.array([1, 2], mask=[False, True])


@pytest.mark.parametrize("weights", [[1, 1], [1, -2], [300, 301]])
def test_a_large_block_keeps_its_terms(weights):
    m = cp.Model()
    x = m.int_vars(0, 9, 400)
    pairs = np.random.default_rng(0).integers(0, 400, (6000, 2))
    block = ((x[pairs] * weights).sum(1) <= 7).all()
    assert (block.ids, block.coefficients) == (pairs.ravel().tolist(), weights * 6000)
