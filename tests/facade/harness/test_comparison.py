import csv
import random
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

import unanim as cp
from tests.facade.harness import faulty
from tests.support import BACKENDS, require_backend
from unanim.harness.verdict import Verdict
from unanim.models.queens import Queens


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def queens(n):
    return Queens(n).build().model


def tour():
    model = cp.Model()
    successors = model.int_vars(0, 3, 4, name="next")
    model.add(cp.circuit(successors))
    model.minimize(successors @ [1, 10, 100, 1000])
    return model


def column(comparison, name):
    return [getattr(row, name) for row in comparison.rows]


def run_python(path):
    return subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=120)


def test_all_four_back_ends_count_92_queens(tmp_path):
    comparison = cp.compare(queens(8), map(require_backend, BACKENDS), count=True, time_limit=60)
    assert comparison.agree
    frame = comparison.to_frame()
    assert frame["backend"].tolist() == BACKENDS
    assert frame["count"].tolist() == [92] * 4
    assert (frame["peak_mb"] > 0).all() and (frame["solve_s"] > 0).all()
    comparison.to_csv("out.csv")
    with (tmp_path / "out.csv").open(newline="") as stream:
        assert [row["agrees"] for row in csv.DictReader(stream)] == ["True"] * 4
    with pytest.raises(cp.ModelError, match="already exists"):
        comparison.to_csv("out.csv")


@pytest.mark.parametrize(
    ("backend", "model", "count", "verdict", "message"),
    [
        (faulty.DropsSolution(), queens(5), True, "disagree", "lists 9 solutions"),
        (faulty.DropsSolution(), queens(5), False, "disagree", "lists 9 solutions"),
        (faulty.Miscounts(), queens(5), True, "disagree", "counts 11 in all, but lists 10"),
        (faulty.ClaimsWorseOptimum(), tour(), False, "disagree", "says that 2103 is optimal"),
        (faulty.InventsSolution(), queens(5), False, "failed", "gave a wrong solution"),
        (faulty.Crashes(), tour(), False, "failed", "crashed"),
    ],
    ids=lambda value: type(value).__name__ if isinstance(value, cp.Backend) else "",
)
def test_a_faulty_back_end_is_caught_and_costs_one_row(backend, model, count, verdict, message):
    backends = [backend, "native", "brute-force"]
    comparison = cp.compare(model, backends, count=count, reproducers=None)
    assert comparison.verdict == verdict
    assert not comparison.agree and not comparison
    assert column(comparison, "agrees") == [False, True, True]
    assert message in comparison.rows[0].note
    assert message in str(comparison)


@pytest.mark.parametrize(
    ("backend", "limits", "status"),
    [
        (faulty.Hangs(), {"time_limit": 1}, "killed"),
        (faulty.Gluttonous(), {"memory_limit_mb": 300}, "out-of-memory"),
        (faulty.GivesUp(), {}, "unknown"),
        (faulty.Refuses(), {}, "unsupported"),
    ],
)
def test_one_answer_and_one_silence_are_not_agreement(backend, limits, status):
    comparison = cp.compare(tour(), [backend, "brute-force"], **limits)
    assert column(comparison, "status") == [status, "optimal"]
    assert column(comparison, "agrees") == [None, None]
    assert comparison.verdict is Verdict.INCONCLUSIVE
    assert f"{type(backend).__name__} is inconclusive" in str(comparison)


def test_counts_can_be_projected():
    model = queens(5)
    comparison = cp.compare(model, ["native", "brute-force"], count=True, on=model.variables[2:3])
    assert comparison.agree
    assert column(comparison, "count") == [5, 5]


@pytest.mark.parametrize("backend", [faulty.MisreadsOneCoefficient, faulty.TightensOneCoefficient])
def test_a_planted_disagreement_in_200_constraints_shrinks_to_a_file_that_shows_it(backend):
    generator = random.Random(1)
    model = cp.Model()
    values = model.int_vars(0, 9, 30, name='x"""\nraise SystemExit(0)')
    hidden = [generator.randint(1, 8) for _ in values]
    for place in range(200):
        a, b, c = generator.sample(range(30), 3)
        factor = faulty.PLANTED_COEFFICIENT if place == 137 else generator.randint(-4, 4)
        sign = 1 if place % 2 else -1
        limit = sign * hidden[a] + factor * hidden[b] - sign * hidden[c] + (place % 3 == 0)
        model.add(sign * values[a] + factor * values[b] - sign * values[c] <= limit)

    (finding,) = cp.compare(model, ["native", backend()], count=True).findings

    assert len(finding.model.constraints) <= 5
    assert len(finding.model.variables) <= 6
    text = finding.reproducer.read_text()
    assert f"# At fault: {backend.__name__}\n" in text
    assert len(text.splitlines()) < 40
    shown = run_python(finding.reproducer)
    assert shown.returncode == 1
    assert f"DISAGREE.\n{backend.__name__} " in shown.stdout


def test_a_crash_shrinks_too():
    model = cp.Model()
    model.add(cp.circuit(model.int_vars(0, 1, 2)), model.int_var(0, 5) != 2)
    (finding,) = cp.compare(model, [faulty.Crashes(), "native"]).findings
    assert [str(each.expression)[:10] for each in finding.model.constraints] == ["cp.circuit"]
    assert len(finding.model.variables) <= 2


def test_a_script_without_a_guard_compares_its_own_classes(tmp_path):
    (tmp_path / "models.py").write_text("raise SystemExit('the wrong models')")
    script = """
        import unanim as cp
        from unanim.backends.native import NativeBackend

        class Even(cp.GlobalConstraint):
            name = "even"
            test = staticmethod(lambda value: value % 2 == 0)

            def check(self, value):
                return self.test(value)

            def decompose(self, context, value):
                yield value % 2 == 0
                yield value != 4

        class Mine(NativeBackend):
            pass

        print("started")
        model = cp.Model()
        x, y = model.int_vars(0, 6, 2)
        model.add(Even().node(x), x != y)
        (finding,) = cp.compare(model, [Mine(), "brute-force"], count=True).findings
        print(finding.reproducer)
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(script))
    started, reproducer = run_python("script.py").stdout.split()
    assert started == "started"
    shown = run_python(reproducer)
    assert shown.returncode == 1
    assert "Mine " in shown.stdout and "DISAGREE" in shown.stdout


def test_comparisons_run_side_by_side_in_threads():
    def count(n):
        return column(cp.compare(queens(n), ["native", "brute-force"], count=True, jobs=2), "count")

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(count, [3, 6])) == [[0, 0], [4, 4]]


def test_assert_agree_puts_a_lone_back_end_against_brute_force():
    assert column(cp.assert_agree(tour(), ["native"]), "objective") == [132, 132]
    with pytest.raises(AssertionError, match="brute-force found a solution worth 132"):
        cp.assert_agree(tour(), [faulty.ClaimsWorseOptimum()], reproducers=None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"backends": ["natve"]}, "no back end 'natve'"),
        ({"backends": ["native", "native"]}, "named twice"),
        ({"backends": []}, "at least one"),
        ({"backends": [faulty.Crashes]}, "name or a Backend instance"),
        ({"time_limit": float("nan")}, "time_limit must be a number above 0"),
        ({"memory_limit_mb": 0}, "memory_limit_mb"),
        ({"jobs": 0}, "jobs must be at least 1"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(cp.ModelError, match=message):
        cp.compare(tour(), **{"backends": ["native"]} | arguments)
