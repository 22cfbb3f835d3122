"""Generates the table of docs/constraints.md: `python -m tests.facade.catalogue.overview`."""

import inspect
import re
from pathlib import Path
from unittest.mock import patch

import unanim as cp
from tests.facade.catalogue.test_rig import SAMPLERS, sampled
from tests.facade.doubles import lowered
from tests.support import BACKENDS
from unanim.catalogue.definition import built_in_definitions
from unanim.registry import load_backend

PAGE = Path(__file__).parents[3] / "docs" / "constraints.md"
GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end -->)", re.DOTALL)
OPERATORS = {"product": "*", "quotient": "//", "remainder": "%", "power": "**", "absolute": "abs"}
BUILT_ON = {"mdd": "regular", "predicate": "table"}
FLAT_SEEDS = range(0, 180, 3)


def row_kinds(entry):
    """The kinds of row that its own definition offers, and those in its samples' flat models."""
    definition = type(built_in_definitions()[(OPERATORS | BUILT_ON).get(entry, entry)])
    offered, row = [], definition.row

    def spy(*arguments, **options):
        offered.append(row(*arguments, **options))
        return offered[-1]

    with patch.object(definition, "row", spy):
        flats = [lowered(sampled(entry, "posted", seed)) for seed in FLAT_SEEDS]
    seen = {each.kind for flat in flats for each in flat.rows}
    return {each.kind for each in offered if each}, seen - {"product"}


def handling(own, seen, taken):
    if not own:
        return "via " + ", ".join(sorted(seen & taken)) if seen & taken else "decomposed"
    if own <= taken or not own & taken:
        return "whole" if own <= taken else "decomposed"
    return "whole as " + ", ".join(sorted(own & taken))


def describe(entry):
    if entry in OPERATORS:
        return "abs(a)" if entry == "absolute" else f"a {OPERATORS[entry]} b", "As in Python."
    function = getattr(cp, entry)
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    meaning = " ".join(inspect.getdoc(function).split())
    return f"{entry}{inspect.Signature(bare)}", meaning


def table():
    taken = [load_backend(name).kinds | {"product"} for name in BACKENDS]
    lines = [["Call", "Meaning", *BACKENDS], ["---"] * (2 + len(BACKENDS))]
    public = SAMPLERS.keys() & set(cp.__all__) - {"all", "any", "if_then_else"}
    for entry in [*sorted(public), *OPERATORS]:
        call, meaning = describe(entry)
        own, seen = row_kinds(entry)
        lines.append([f"`{call}`", meaning, *(handling(own, seen, kinds) for kinds in taken)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def fresh_page():
    return GENERATED.sub(lambda _: table(), PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(fresh_page(), encoding="utf-8")
