import os

import pytest

from tests.backends.flat_cases import random_case
from tests.native.audit import audit, audit_search
from tests.native.audit_cases import dense_case, planted_case
from unanim.backends.native import NativeBackend

POSTED = sorted(NativeBackend.kinds - {"custom"})
CASES = int(os.environ.get("UNANIM_AUDIT_CASES", "25"))


@pytest.mark.parametrize("kind", ["linear", "clause", "mixed", *POSTED])
def test_explanations_hold_in_every_solution(kind):
    conflicts = 0
    for seed in range(CASES):
        for flat in (random_case(kind, seed), dense_case(kind, seed)):
            if all(row.kind in POSTED for row in flat.rows):
                conflicts += audit(flat, seed)
    assert conflicts > 0


@pytest.mark.parametrize("kind", ["mixed", *POSTED])
def test_learned_clauses_keep_a_planted_solution(kind):
    conflicts = restarts = 0
    for seed in range(CASES):
        flat, solution = planted_case(POSTED if kind == "mixed" else [kind], seed)
        statistics = audit_search(flat, [solution], 200)
        conflicts += statistics.failures
        restarts += statistics.restarts
        if conflicts > 10 * CASES:
            break
    assert restarts > 0
