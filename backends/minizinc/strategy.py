"""The search annotation: hints, then the user's advice, then a default read off the model."""

from collections.abc import Iterable, Iterator, Mapping

from unanim.backends.minizinc.writer import Writer, array, is_narrow
from unanim.backends.support.tables import is_fixed, order_literals
from unanim.flat import FlatModel, Objective, SearchAdvice


def _default_phases(
    flat: FlatModel, objective: Objective | None, adaptive: str
) -> Iterator[SearchAdvice]:
    starts = [v for row in flat.rows for v in row.arguments.get("starts", ())]
    yield SearchAdvice(starts, "smallest", "min")
    if objective is not None:
        terms = dict(zip(objective.variables, objective.coefficients, strict=True))
        costs = [row.arguments["result"] for row in flat.rows if row.kind == "lookup"]
        yield SearchAdvice([v for v in costs if terms.get(v, 0) > 0], "max_regret", "min")
        gains = [v for v, coefficient in terms.items() if coefficient < 0 and v < flat.declared]
        yield SearchAdvice(gains, adaptive, "max")
    yield SearchAdvice(list(range(flat.declared)), adaptive, "min")


def search_annotation(
    writer: Writer,
    objective: Objective | None,
    hint: Mapping[int, int],
    among: Iterable[int] | None,
    has_free_search: bool,
) -> str:
    """When enumerating, it branches on all the variables in `among` and on no others."""
    flat = writer.flat
    pending = dict.fromkeys(range(len(flat.lower)) if among is None else among)
    searches = []

    def branch(phase: SearchAdvice, widen: bool) -> None:
        variables = [
            v for v in dict.fromkeys(phase.variables) if v in pending and not is_fixed(flat, v)
        ]
        if variables:
            for variable in variables:
                del pending[variable]
            choice = phase.value_order
            if widen and not is_narrow(flat, variables):
                choice = "reverse_split" if choice == "max" else "split"
            names = writer.integers(variables)
            searches.append(
                f"int_search({names},{phase.variable_order},indomain_{choice},complete)"
            )

    # Solvers ignore `warm_start`, so the first branches try the hinted values.
    hinted = [
        writer.has_value(variable, value)
        for variable, value in hint.items()
        if variable in pending and flat.lower[variable] <= value <= flat.upper[variable]
    ]
    if hinted:
        searches.append(f"bool_search({array(hinted)},input_order,indomain_max,complete)")
    for advice in flat.advice:
        branch(advice, widen=False)
    adaptive = "first_fail" if has_free_search else "dom_w_deg"
    if among is None and not has_free_search:
        orders = [*writer.order_literals, *map(writer.boolean, order_literals(flat))]
        if orders:
            searches.append(f"bool_search({array(orders)},dom_w_deg,indomain_max,complete)")
    for phase in _default_phases(flat, objective, adaptive):
        branch(phase, widen=True)
    branch(SearchAdvice(list(among or ()), adaptive, "min"), widen=True)
    return f":: seq_search({array(searches)})" if searches else ""
