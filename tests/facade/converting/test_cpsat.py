import pickle
from itertools import permutations
from random import Random

import numpy as np
import pandas as pd
import pytest
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

import unanim as cp
from tests.facade.converting.random_cpsat import (
    KINDS,
    accepts,
    enumerated,
    random_model,
    variables_of,
)


def from_text(text):
    model = cp_model.CpModel()
    assert model.proto.parse_text_format(text)
    return model


def assert_same_solutions(model, backend="native"):
    count = len(model.proto.variables)
    ours = [r.values[:count] for r in cp.from_ortools(model).solutions(backend=backend)]
    theirs = enumerated(model)
    assert len(ours) == len(set(ours)) and theirs <= set(ours), model.proto
    # CP-SAT's enumeration misses some solutions that it accepts one by one.
    assert all(accepts(model, values) for values in set(ours) - theirs), model.proto
    return len(ours)


def test_the_random_models_have_every_kind_of_constraint():
    kinds = cp_model_pb2.ConstraintProto.DESCRIPTOR.oneofs_by_name["constraint"].fields
    assert {kind.name for kind in kinds} == {*KINDS, "dummy_constraint"}


@pytest.mark.parametrize("kind", KINDS)
def test_random_models_have_the_same_solutions(kind):
    counts = [assert_same_solutions(random_model(Random(seed), kind)) for seed in range(15)]
    assert any(counts)


def assert_same_costs(model, random):
    """Under a random objective, every solution is kept and has its cost."""
    variables = variables_of(model)
    theirs = enumerated(model)
    objective = sum(random.randint(-9, 9) * random.choice([1, 1, 1, 0.5]) * v for v in variables)
    model.minimize(objective + 0 * variables[0])
    ours = cp.from_ortools(model)
    results = list(ours.solutions(backend="native"))
    found = {r.values[: len(variables)] for r in results}
    model.clear_objective()
    assert len(found) == len(results) and theirs <= found, model.proto
    assert all(accepts(model, values) for values in found - theirs), model.proto
    assert all(r[ours.objective] == r[objective] for r in results), model.proto
    best = min((r[objective] for r in results), default=None)
    assert ours.solve(backend="native").objective == best, model.proto
    return len(results)


def random_routes(random):
    model, nodes = cp_model.CpModel(), range(random.randint(3, 5))
    pairs = [pair for pair in permutations(nodes, 2) if random.random() < 0.8]
    pairs += [(node, node) for node in nodes[1:] if random.random() < 0.2]
    flags = [model.new_bool_var("") for _ in pairs]
    model.add_multiple_circuit(
        [(*pair, random.choice([b, b, b, ~b])) for pair, b in zip(pairs, flags, strict=True)]
    )
    return random_routes(random) if model.validate() else model


def test_routes_under_an_objective_keep_their_solutions_and_costs():
    models = [random_model(Random(seed), "routes") for seed in range(15)]
    models += [random_routes(Random(seed)) for seed in range(10)]
    assert sum(assert_same_costs(model, Random(1)) > 0 for model in models) > 15


def arcs_and_lengths(model, count):
    random = Random(count)
    places = [random.randint(0, 99) + 1j * random.randint(0, 99) for _ in range(count)]
    arcs = [(a, b, model.new_bool_var("")) for a, b in permutations(range(count), 2)]
    return arcs, [round(abs(places[a] - places[b])) for a, b, _ in arcs]


def assert_solved_as_a_fleet(model):
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL
    result = cp.from_ortools(model).solve(backend="native", workers=1)
    assert (result.status, result.objective) == ("optimal", solver.objective_value)
    assert result.stats["workers"]["routes"]["solutions"] > 0


def test_routes_with_windows_are_recognised_as_a_fleet():
    model = cp_model.CpModel()
    arcs, lengths = arcs_and_lengths(model, 8)
    times = [model.new_int_var(40 * node, 40 * node + 30, "") for node in range(8)]
    for (tail, head, arc), length in zip(arcs, lengths, strict=True):
        if tail and head:
            model.add(times[head] >= times[tail] + length).only_enforce_if(arc)
    model.add_multiple_circuit(arcs)
    model.minimize(cp_model.LinearExpr.weighted_sum([arc for *_, arc in arcs], lengths))
    assert_solved_as_a_fleet(model)


def test_a_circuit_with_prizes_is_recognised_as_a_fleet():
    model = cp_model.CpModel()
    arcs, lengths = arcs_and_lengths(model, 8)
    visits = [model.new_bool_var("") for _ in range(8)]
    model.add_circuit(arcs + [(node, node, ~visit) for node, visit in enumerate(visits)])
    length = cp_model.LinearExpr.weighted_sum([arc for *_, arc in arcs], lengths)
    model.add(visits[0] == 1)
    model.add(length <= 180)
    model.maximize(60 * sum(visits) - length)
    assert_solved_as_a_fleet(model)


@pytest.mark.parametrize(
    "constraint",
    [
        "element { index: 0 target: 1 vars: [2, 0, 1] }",
        "table { vars: [0, 1] values: [0, 1, 2, 2] negated: true }",
        "table {}",
        "automaton { vars: [0, 1] final_states: 0 transition_tail: [0, 1] "
        "transition_head: [1, 0] transition_label: [2, 1] }",
        "linear { domain: [0, 0] }",
        "",
    ],
)
def test_forms_that_only_a_proto_can_have(constraint):
    variables = "variables { domain: [0, 2] } " * 3
    assert assert_same_solutions(from_text(f"{variables} constraints {{ {constraint} }}"))


def test_a_wide_domain_with_holes_is_not_listed():
    model = cp_model.CpModel()
    domain = cp_model.Domain.from_intervals([[-(10**15), -7], [5, 5], [9, 10**15]])
    x = model.new_int_var_from_domain(domain, "x")
    model.add_linear_constraint(x, -8, 9)
    assert sorted(r[x] for r in cp.from_ortools(model).solutions()) == [-8, -7, 5, 9]


def test_an_interval_of_size_zero_stays_out_of_the_others():
    model = cp_model.CpModel()
    starts = [model.new_int_var(0, 4, "") for _ in range(2)]
    sizes = [model.new_int_var(0, 1, ""), 0]
    ends = [model.new_int_var(0, 5, "") for _ in range(2)]
    tasks = [model.new_interval_var(*parts, "") for parts in zip(starts, sizes, ends, strict=True)]
    model.add_no_overlap([*tasks, model.new_fixed_size_interval_var(1, 3, "")])
    assert assert_same_solutions(model) == assert_same_solutions(model, "cpsat") == 15


@pytest.fixture
def knapsack():
    model = cp_model.CpModel()
    counts = [model.new_int_var(0, 5, f"count {k}") for k in range(3)]
    model.add(3 * counts[0] + 5 * counts[1] + 7 * counts[2] <= 23).with_name("weight")
    return model, counts


@pytest.mark.parametrize("sense", ["minimize", "maximize"])
@pytest.mark.parametrize(
    "weights", [(4, -7, 9, 11), (0.1, -2.5, 1.99, 0.5), (1 / 3, -2 / 7, 1, 0), (np.pi, -np.e, 5, 1)]
)
def test_objectives(knapsack, sense, weights):
    model, counts = knapsack
    objective = cp_model.LinearExpr.weighted_sum(counts, weights[:3]) + weights[3]
    getattr(model, sense)(objective)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL
    ours = cp.from_ortools(model)
    result = ours.solve(backend="native")
    assert (ours.sense, result.status) == (sense, "optimal")
    assert result.objective == pytest.approx(solver.objective_value, abs=1e-6)
    assert result[objective] == pytest.approx(result.objective, abs=1e-6)


def test_an_objective_is_limited_then_shifted_then_scaled():
    objective = "vars: 0 coeffs: 2 offset: 1.5 scaling_factor: -0.5 domain: [3, 20]"
    model = from_text(f"variables {{ domain: [0, 9] }} objective {{ {objective} }}")
    assert cp.from_ortools(model).solve().objective == -0.5 * (2 * 2 + 1.5)


def test_results_are_read_with_the_originals_variables(knapsack):
    model, counts = knapsack
    flags = model.new_bool_var_series("flag", pd.Index(["a", "b"]))
    model.add_bool_and([flags["a"], ~flags["b"]])
    model.maximize(counts[1])
    result = pickle.loads(pickle.dumps(cp.from_ortools(model).copy().solve()))
    assert (result[counts[1]], result[2 * counts[1] - 1], result[~flags["b"]]) == (4, 7, 1)
    assert type(result[flags["a"]]) is int and result[counts[1] >= 4] is True
    assert result[{"rest": counts[1:]}] == {"rest": [4, 0]}
    assert result[np.array([counts[1:]])].tolist() == [[4, 0]]
    assert result[flags].to_dict() == {"a": 1, "b": 0}


def test_a_variable_of_another_model_is_refused(knapsack):
    model, _ = knapsack
    result = cp.from_ortools(model).solve()
    for stranger in (cp_model.CpModel().new_bool_var("other"), model.new_bool_var("later")):
        with pytest.raises(cp.ModelError, match=f"`{stranger}` was no variable"):
            result[stranger]


def test_the_originals_variables_steer_and_extend_it(knapsack):
    model, counts = knapsack
    ours = cp.from_ortools(model)
    assert ours.count(on=counts[2]) == 4
    assert ours.solve(backend="native", hint=dict(zip(counts, [1, 2, 1], strict=True))).values == (
        1,
        2,
        1,
    )
    assert ours.count(assume=[counts[2] >= 3]) == ours.count(assume={counts[2]: 3}) == 1
    ours.add(cp.all_equal(ours.translate(counts)))
    assert ours.count() == 2


def test_hints_strategies_and_assumptions_are_carried_over(knapsack):
    model, counts = knapsack
    for count, value in zip(counts, [2, 2, 1], strict=True):
        model.add_hint(count, value)
    model.proto.merge_text_format(
        "search_strategy { exprs { vars: 0 coeffs: -1 } variable_selection_strategy: 1 }"
    )
    ours = cp.from_ortools(model)
    assert ours.solve(backend="native")[counts] == [2, 2, 1]
    assert "'largest', 'max', free=True" in ours.to_python().replace('"', "'")

    heavy = model.new_bool_var("heavy")
    model.add(counts[2] >= 4).only_enforce_if(heavy)
    model.add_assumption(heavy)
    titles = {rule.title for rule in cp.from_ortools(model).explain().rules}
    assert titles == {"weight", "constraints[1]", "assumptions[0]"}


@pytest.mark.parametrize("kind", ["circuit", "routes", "element", "no_overlap", "linear"])
def test_every_form_and_a_saved_copy_give_the_same_model(kind, tmp_path):
    model = random_model(Random(1), kind)
    text = str(model.proto)
    for name in ("model.pb", "model.txt"):
        model.export_to_file(str(tmp_path / name))
    message = cp_model_pb2.CpModelProto.FromString((tmp_path / "model.pb").read_bytes())
    forms = [model, model.proto, message, tmp_path / "model.pb", str(tmp_path / "model.txt")]
    assert len({cp.from_ortools(form).to_python() for form in forms}) == 1
    assert str(model.proto) == text
    cp.from_ortools(model).save(tmp_path / "model.json")
    assert cp.load(tmp_path / "model.json").count() == len(enumerated(model))


def test_what_cannot_be_converted_is_named(knapsack):
    model, counts = knapsack
    with pytest.raises(cp.ModelError, match="takes a CpModel"):
        cp.from_ortools(cp.Model())
    model.add_division_equality(*counts)
    with pytest.raises(cp.ModelError, match=r"CP-SAT calls this model invalid.*divisor"):
        cp.from_ortools(model)

    model = cp_model.CpModel()
    x, y = (model.new_int_var(0, 3 * 10**9, name) for name in "xy")
    model.add_multiplication_equality(model.new_int_var(0, 9, "z"), [x, y])
    with pytest.raises(cp.ModelError, match=r"constraints\[0\], int_prod: .* ±2\*\*62"):
        cp.from_ortools(model)


def test_an_untranslated_variable_is_refused_with_the_remedy():
    model = cp_model.CpModel()
    x = model.new_int_var(0, 3, "x")
    m = cp.from_ortools(model)
    for call, argument in [(m.add, x > 1), (m.minimize, x)]:
        with pytest.raises(cp.ModelError, match=r"m\.translate"):
            call(argument)
