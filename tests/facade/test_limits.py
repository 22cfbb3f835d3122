"""What passes a stated limit is refused before memory is set aside for it."""

import subprocess
import sys

import pytest

TOO_LARGE = [
    "m.int_vars(0, 1, HUGE)",
    "m.int_vars(0, range(HUGE))",
    "m.int_vars(0, range(6 * 10**7))",
    "m.int_vars(0, 1, [1] * 33)",
    "m.bool_vars({'a': 10**4, 'b': 10**4})",
    "m.add([[x > 0] * 10**5] * 10**5)",
    "cp.sum([[x] * 10**5] * 10**5)",
    "cp.array([[1] * 10**5] * 10**5)",
    "cp.array(np.zeros([1] * 33).tolist())",
    "q[q]",
    "q[range(HUGE)]",
    "m.bool_vars({'a': 5}).iloc[range(HUGE)]",
    "cp.array(0, dict.fromkeys('abc', list(range(10**4))))",
    "cp.table([x], [range(HUGE)])",
    "cp.regular([x], [range(HUGE)], 0, [0])",
    "m.solve(hint={q: range(HUGE)})",
    "q.windows(0, 50_000)",
    "np.repeat(q, 2000)",
    "m.solve(assume=cp.among(q[:1000] * 10**4, range(0, 10**5, 2)) == 5)",
    "m.real_vars(0, range(6 * 10**7))",
    "m.real_vars(0, 1, (10**5, 10**5))",
    "m.int_var(values=range(0, HUGE, 2))",
    "m.choice_var(range(HUGE))",
    "cp.sum(range(10**30))",
    "cp.element(range(HUGE), x)",
    "x + range(HUGE, 0, -1)",
    "q[:, None] + q[None, :]",
    "q[:, None] @ q[None, :]",
    "q + np.broadcast_to(1, (10**5, 10**5))",
    "np.tile(q, 10**5)",
    "np.lib.stride_tricks.sliding_window_view(q, 50_000)",
    "cp.member(x, range(0, HUGE, 3))",
    "cp.among(q, range(HUGE))",
    "cp.cardinality(q, range(HUGE), 1)",
    "cp.all_different(q, ignoring=range(HUGE))",
    "cp.table([x, x], np.broadcast_to([1, 2], (HUGE, 2)))",
    "cp.predicate(max, q)",
    "cp.regular(q[:5], '(1{1000}){1000}')",
    "cp.sum(endless)",
    "cp.array(endless)",
    "m.add(endless)",
    "x**HUGE",
    "(m.bool_var() / 2) ** HUGE == 1",
    "m.count(assume=~cp.all_different(q + range(10**5)))",
]
SCRIPT = """
import resource, sys
import numpy as np
import unanim as cp

resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
HUGE, m, endless = 10**10, cp.Model(), []
x, q = m.int_var(0, 9), m.int_vars(0, 9, 10**5)
endless.append(endless)
for code in sys.argv[1:]:
    try:
        eval(code)
    except (cp.ModelError, cp.UnsupportedError):
        print(code)
"""


def test_each_is_refused_under_a_memory_cap():
    pytest.importorskip("resource")
    command = [sys.executable, "-c", SCRIPT, *TOO_LARGE]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines() == TOO_LARGE, done.stderr
