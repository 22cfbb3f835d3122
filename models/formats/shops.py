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
    (durations.parse_open_shop, "a table of durations", "openshop` or `flowshop"),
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
    for parse, title, other in FORMATS:
        try:
            is_other = problem not in other.split("` or `") and parse(text) is not None
        except ModelError:
            continue
        if is_other:
            raise ModelError(
                f"{preface}the file reads as {title}, so give it to `{other}`"
            ) from None
