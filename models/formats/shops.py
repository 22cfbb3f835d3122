"""Tells apart the formats of shops and projects, so that a file for another problem is named."""

from collections.abc import Callable
from typing import TypeVar

from unanim import ModelError
from unanim.models.formats import fjsplib, jsplib, projects, psplib
from unanim.models.formats.text import Text

Parsed = TypeVar("Parsed")

FORMATS: list[tuple[Callable[[Text], object], str, str]] = [
    (psplib.parse, "a PSPLIB project", "rcpsp"),
    (projects.parse_progen, "a ProGen/max project", "rcpsp"),
    (projects.parse_patterson, "a project in Patterson's format", "rcpsp"),
    (fjsplib.parse, "a flexible job shop", "fjsp"),
    (jsplib.parse, "a job shop", "jobshop"),
]


def parsed(text: Text, parse: Callable[[Text], Parsed], problem: str) -> Parsed:
    try:
        return parse(text)
    except ModelError as error:
        refuse_other_formats(text, problem, f"{error}; ")
        raise


def refuse_other_formats(text: Text, problem: str, preface: str) -> None:
    for parse, title, other in FORMATS:
        try:
            is_other = other != problem and parse(text) is not None
        except ModelError:
            continue
        if is_other:
            raise ModelError(
                f"{preface}the file reads as {title}, so give it to `{other}`"
            ) from None
