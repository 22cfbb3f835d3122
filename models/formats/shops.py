"""Tells apart the formats of shops and projects, so that a file for another problem is named."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from unanim import ModelError
from unanim.models.formats import durations, fjsplib, jsplib, projects, psplib
from unanim.models.formats.text import Text

Parsed = TypeVar("Parsed")

FORMATS: list[tuple[Callable[[Text], object], str, str]] = [
    (psplib.parse, "a PSPLIB project", "rcpsp"),
    (projects.parse_progen, "a ProGen/max project", "rcpsp"),
    (projects.parse_patterson, "a project in Patterson's format", "rcpsp"),
    (fjsplib.parse, "a flexible job shop", "fjsp"),
    (jsplib.parse, "a job shop", "jobshop"),
    (durations.parse_open_shop, "an open shop", "openshop"),
    (durations.parse_flow_shop, "a flow shop", "flowshop"),
]


def parsed(text: Text, parse: Callable[[Text], Parsed], problem: str) -> Parsed:
    try:
        return parse(text)
    except ModelError as error:
        refuse_other_formats(text, problem, f"{error}; ")
        raise


def parsed_each(path: str | Path, parse: Callable[[Text], Parsed], problem: str) -> list[Parsed]:
    return [parsed(text, parse, problem) for text in jsplib.instances(Text.read(path))]


def refuse_other_formats(text: Text, problem: str, preface: str) -> None:
    """A file may fit several, as a square table of durations does."""
    fitting = {other: title for parse, title, other in FORMATS if _fits(text, parse)}
    fitting.pop(problem, None)
    if fitting:
        titles, problems = " or ".join(fitting.values()), "` or `".join(fitting)
        raise ModelError(
            f"{preface}the file reads as {titles}, so give it to `{problems}`"
        ) from None


def _fits(text: Text, parse: Callable[[Text], object]) -> bool:
    try:
        parse(text)
    except ModelError:
        return False
    return True
