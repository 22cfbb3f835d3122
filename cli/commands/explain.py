"""`unanim explain`."""

import time
from typing import Annotated

from typer import Option

import unanim as cp
from unanim.cli import options
from unanim.cli.outcome import Exit, installed, say, say_json
from unanim.harness.text import backend_and_options
from unanim.registry import load_backend
from unanim.solving.settings import deadline_after


def explain(
    source: options.Source,
    parameters: options.Parameters = None,
    data: options.Data = None,
    backend: Annotated[
        str | None, Option(metavar="B", help="A back end, with any options of its own.")
    ] = None,
    time_limit: Annotated[
        float | None, Option(metavar="S", help="Seconds for the whole job, building included.")
    ] = None,
    workers: options.Workers = 1,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> Exit:
    """Say why a model is infeasible, and how to repair it."""
    from unanim.benchmarks.sources.finding import load_instances
    from unanim.explaining.explanation import Explanation

    deadline = deadline_after(time_limit)
    instances = load_instances(
        source, options.model_parameters(parameters), data, deadline=deadline
    )
    name, backend_options = backend_and_options(backend) if backend else (None, {})
    with installed():
        load_backend(name)
    explanations = []
    for instance in instances:
        try:
            model = instance.build().model
            left = None if deadline is None else max(deadline - time.monotonic(), 0)
            explanation = model.explain(
                name, time_limit=left, workers=workers, seed=seed, options=backend_options
            )
        except cp.TimeLimitError:
            explanation = Explanation(cp.Status.UNKNOWN, (), False, (), False, False)
        explanations.append(explanation)
        if not as_json:
            say(f"{instance.name}:\n{explanation}\n" if len(instances) > 1 else explanation)
        if explanation.interrupted:
            break
    if as_json:
        plain = [explanation.to_dict() for explanation in explanations]
        say_json(plain[0] if len(instances) == 1 else {"instances": plain})
    if explanations[-1].interrupted:
        return Exit.INTERRUPTED
    is_open = any(explanation.status is cp.Status.UNKNOWN for explanation in explanations)
    return Exit.NO_ANSWER if is_open else Exit.ANSWER
