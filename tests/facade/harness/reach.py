"""Measures how much of the engine the fuzzer reaches. `make fuzz-coverage` runs it, uncompiled.

Afterwards, `coverage report --data-file build/fuzz.coverage --show-missing` lists the gaps.
"""

import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from coverage import Coverage

LEAST_PERCENT = 80
TEXTBOOK = [
    "native+inference=arc+on_failure=learn+values=split",
    "native+inference=forward+on_failure=backjump+variables=mrv_degree+values=lcv",
    "native+inference=global+variables=mrv",
    "native+inference=none+variables=degree",
]
# Back ends, models, cases and workers.
CAMPAIGNS = [
    (["native", "native+eager=true", *TEXTBOOK], "small", 200, 1),
    (["native+eager=true"], "small", 100, 2),
    (["native"], "curves", 30, 1),
    (["native"], "equations", 10, 1),
    (["native+eager=true"], "ruler", 6, 2),
    (["native+eager=true"], "planted", 270, 1),
]


def fuzz(backends, kind, cases, workers):
    """In this process, since the fuzzer's workers are killed before they could report."""
    from unanim.harness.fuzzing.checking import Checks
    from unanim.harness.runs import RunSettings
    from unanim.harness.shrinking.trials import examine
    from unanim.harness.solvers import choose_solvers

    # This gives each run a second, as a planted case gets only a part of the limit.
    seconds = 1 if kind == "small" else 100 if workers == 1 else 10
    limits = RunSettings(time_limit=seconds, workers=workers)
    checks = Checks(choose_solvers(backends), 0, limits, [kind])
    for number in range(cases):
        for suspicion in checks.run(number, examine).suspicions:
            yield f"Case {number} of the {kind} models: {suspicion.fault.message}"


def main():
    root = Path(*find_spec("unanim.native").submodule_search_locations[:1]).resolve()
    coverage = Coverage(data_file="build/fuzz.coverage", source=[str(root)])
    with coverage.collect():
        faults = [fault for campaign in CAMPAIGNS for fault in fuzz(*campaign)]
    coverage.save()
    statements, missed = Counter(), Counter()
    for path in root.rglob("*.py"):
        _, lines, _, gaps, _ = coverage.analysis2(str(path))
        package = "/".join(path.relative_to(root).parent.parts[:2]) or "."
        statements[package] += len(lines)
        missed[package] += len(gaps)
    reached = {name: 100 - 100 * missed[name] / count for name, count in (+statements).items()}
    for name in sorted(reached):
        print(f"{name:32}{statements[name]:6}{reached[name]:6.1f}%")
    print(*faults, sep="\n")
    return bool(faults) or min(reached.values()) < LEAST_PERCENT


if __name__ == "__main__":
    sys.exit(main())
