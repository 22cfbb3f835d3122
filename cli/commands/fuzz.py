"""`unanim fuzz`."""

import math
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from unanim.cli import options
from unanim.cli.outcome import Exit, installed, say, say_json
from unanim.errors import ModelError
from unanim.support.text import plural

DEFAULT_CASES = 200


def fuzz(
    seed: options.Seed = 0,
    cases: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help=f"How many models.  [default: {DEFAULT_CASES}, or as many as fit in --seconds]",
        ),
    ] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="Stop after this long.")] = None,
    backends: options.Backends = None,
    workers: options.Workers = 1,
    models: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Only these: small, planted, or shapes such as fleet."),
    ] = None,
    first: Annotated[int, Option(min=0, metavar="N", help="The first case's number.")] = 0,
    time_limit: Annotated[float, Option(metavar="S", help="Seconds for each solver call.")] = 5,
    max_faults: Annotated[int, Option(min=1, metavar="N", help="Stop after this many.")] = 3,
    reproducers: options.Reproducers = Path(),
    as_json: options.Json = False,
) -> Exit:
    """Check back ends on random models, against brute force or a planted solution.

    By default, all that are installed. Each fault is shrunk to a short Python file.
    """
    from unanim.harness.display import Table, progress_bar
    from unanim.harness.fuzzing.campaign import Campaign
    from unanim.harness.fuzzing.checking import CHECKED, OUTCOMES, Checks, with_variants
    from unanim.harness.runs import RunSettings
    from unanim.harness.solvers import choose_solvers

    if seconds is not None and not seconds > 0:
        raise ModelError(f"--seconds must be above 0, not {seconds}")
    with installed():
        solvers = with_variants(choose_solvers(options.split(backends) or None))
    total = cases or (None if seconds else DEFAULT_CASES)
    limits = RunSettings(time_limit=time_limit, workers=workers)
    campaign = Campaign(Checks(solvers, seed, limits, options.split(models)), reproducers)
    outcomes = campaign.run(range(first, first + (total or sys.maxsize)), seconds or math.inf)
    started = time.monotonic()
    faults: list[dict[str, object]] = []
    interrupted = False
    try:
        with progress_bar(total) as update, closing(outcomes):
            for number, findings in outcomes:
                for finding in findings:
                    faults.append({"case": number, **finding.as_json()})
                    if not as_json:
                        say(f"Case {number}: {finding}")
                update(campaign.cases, plural(len(faults), "fault"))
                if len(faults) >= max_faults:
                    break
    except KeyboardInterrupt:
        interrupted = True

    elapsed = time.monotonic() - started
    tally = {
        name: {key: counts[key] for key in OUTCOMES} for name, counts in campaign.tally.items()
    }
    if as_json:
        figures = {"seed": seed, "cases": campaign.cases, "seconds": elapsed}
        say_json(figures | {"backends": tally, "faults": faults})
    else:
        rows = [[name, *map(str, counts.values())] for name, counts in tally.items()]
        say(Table(["back end", *OUTCOMES], rows, OUTCOMES))
        done = plural(campaign.cases, "case")
        say(f"\n{done} from seed {seed} in {elapsed:.1f} s: {plural(len(faults), 'fault')}.")
    if interrupted:
        return Exit.INTERRUPTED
    if faults:
        return Exit.FAULT
    asked = filter(None, campaign.tally.values())
    return Exit.ANSWER if all(counts[CHECKED] for counts in asked) else Exit.NO_ANSWER
