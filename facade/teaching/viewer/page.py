"""The viewer: one page that holds its own data, style and script."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from unanim.display import html
from unanim.expressions.printing import describe
from unanim.expressions.traversal import variable_ids
from unanim.expressions.variables import BoolVar
from unanim.modelling.problem import Problem
from unanim.teaching.domains import number_text, value_text
from unanim.teaching.recording import DECIDED, Step
from unanim.teaching.removals import Reason
from unanim.teaching.viewer.stages import stages
from unanim.teaching.viewer.tree import SIGNATURE

_LONGEST_REASON = 240


def page(
    title: str,
    options: Mapping[str, str],
    counts: str,
    findings: list[str],
    warnings: list[str],
    tree: str,
    search: object,
) -> str:
    """`search` is what `search_data` gives."""
    return Template(_asset("viewer.html")).substitute(
        signature=SIGNATURE,
        title=html.text(title),
        options=html.text(", ".join(f"{name}={value}" for name, value in options.items())),
        counts=html.text(counts),
        findings=html.text(" ".join(findings)),
        warnings=html.text(" ".join(warnings), None),
        tree=tree,
        # With no `<` left in it, nothing in a name can end the script element.
        data=json.dumps(search, separators=(",", ":")).replace("<", "\\u003c"),
        style=_asset("viewer.css"),
        script="\n".join(
            map(_asset, ("steps.js", "domains.js", "boards.js", "tree.js", "viewer.js"))
        ),
    )


def _asset(name: str) -> str:
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


def search_data(
    problem: Problem, names: list[str], steps: list[Step], optimises: bool
) -> dict[str, Any]:
    """Values are given by their places in the declared domains, which JavaScript holds exactly."""
    table = problem.table
    domains = [table.domain(id) for id in range(len(table.lower))]
    reasons: dict[Reason | None, int] = {DECIDED: 0}

    def number(reason: Reason | None) -> int | None:
        return None if reason is None else reasons.setdefault(reason, len(reasons))

    scope_of = cache(_variables_of)
    entries = [
        {
            "parent": step.parent,
            "kind": step.kind,
            "text": str(step),
            "variable": step.id,
            "outcome": step.outcome,
            "conflict": number(step.conflict),
            "culprits": scope_of(step.conflict),
            "notes": step.notes,
            "objective": None if step.objective is None else number_text(step.objective),
            "bound": None if step.bound is None else number_text(step.bound),
            "stages": [
                {
                    "source": source,
                    "removals": [
                        [each.id, _runs(domains[each.id], each.codes), number(each.reason)]
                        for each in removals
                    ],
                }
                for source, removals in stages(step, scope_of)
            ],
        }
        for step in steps
    ]
    variables = []
    for id, (name, values) in enumerate(zip(names, domains, strict=True)):
        entry = {"name": name, "size": len(values), "first": str(values[0])}
        if not isinstance(values, range) or table.named_values(id):
            entry["labels"] = [value_text(table, id, value) for value in values]
        variables.append(entry | {"isBoolean": isinstance(table.variable(id), BoolVar)})
    texts = [_shortened(str(reason)) for reason in reasons]
    goal = None
    if optimises and problem.objective is not None:
        goal = {"sense": problem.sense, "text": _shortened(describe(problem.objective, names))}
    return {"variables": variables, "nodes": entries, "reasons": texts, "goal": goal}


def _variables_of(reason: Reason | None) -> list[int]:
    return [] if reason is None or reason.expression is None else variable_ids([reason.expression])


def _shortened(text: str) -> str:
    half = _LONGEST_REASON // 2
    return text if len(text) <= _LONGEST_REASON else f"{text[:half]} … {text[-half:]}"


def _runs(domain: Sequence[int], values: Sequence[int]) -> list[list[int]]:
    if isinstance(values, range):
        return [[bisect_left(domain, values[0]), bisect_left(domain, values[-1])]]
    runs: list[list[int]] = []
    for value in values:
        place = bisect_left(domain, value)
        if runs and runs[-1][1] == place - 1:
            runs[-1][1] = place
        else:
            runs.append([place, place])
    return runs
