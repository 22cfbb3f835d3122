"""Generates the tables of docs/constraints.md: `python -m tests.facade.catalogue.overview`."""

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
# By the package or module under `catalogue` that defines the entry.
TOPICS = {
    "Values and counts": ["values"],
    "Indexing": ["element", "elements"],
    "Order": ["order"],
    "Tables and sequences": ["sequences"],
    "Tasks and packing": ["resources"],
    "Tours": ["graphs"],
}
BUILT_ON = {"mdd": "regular", "predicate": "table"}
FLAT_SEEDS = range(0, 180, 3)


def row_kinds(entry):
    """The kinds of row that its own definition offers, and those in its samples' flat models."""
    definition = type(built_in_definitions()[BUILT_ON.get(entry, entry)])
    offered, row = [], definition.row

    def spy(*arguments, **options):
        offered.append(row(*arguments, **options))
        return offered[-1]

    with patch.object(definition, "row", spy):
        flats = [lowered(sampled(entry, "posted", seed)) for seed in FLAT_SEEDS]
    seen = {each.kind for flat in flats for each in flat.rows}
    return {each.kind for each in offered if each}, seen - {"product"}


def handling(entry):
    own, seen = row_kinds(entry)
    if not own:
        return "via " + ", ".join(sorted(seen)) if seen else ""
    taken = {name: own & load_backend(name).kinds for name in BACKENDS}
    return ", ".join(name + "\\*" * (kinds != own) for name, kinds in taken.items() if kinds)


def line(entry):
    function = getattr(cp, entry)
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    meaning = " ".join(inspect.getdoc(function).split())
    return f"| `{entry}{bare}` | {meaning} | {handling(entry)} |\n"


def tables():
    head = "| Call | Meaning | Taken whole by |\n|---|---|---|\n"
    texts = {topic: f"## {topic}\n\n{head}" for topic in TOPICS}
    topics = {home: topic for topic, homes in TOPICS.items() for home in homes}
    for entry in sorted(SAMPLERS.keys() & set(cp.__all__) - {"all", "any", "if_then_else"}):
        texts[topics[getattr(cp, entry).__module__.split(".")[2]]] += line(entry)
    return "\n".join(texts.values())


def fresh_page():
    return GENERATED.sub(lambda _: tables(), PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(fresh_page(), encoding="utf-8")
