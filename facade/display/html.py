"""Pieces of HTML for notebooks. Every argument that is text is escaped here."""

from collections.abc import Collection, Iterable, Sequence
from html import escape

from unanim.support.text import printable

LONGEST_TEXT = 300
# These are legible on both light and dark themes.
GOOD, BAD, NEUTRAL = "#2e7d32", "#c62828", "#757575"
_CELL = "padding:2px 12px 2px 0;vertical-align:top;border:none"
_CODE = ";font-family:monospace;overflow-wrap:anywhere;width:75%"


def text(value: object, longest: int | None = LONGEST_TEXT) -> str:
    shown = printable(str(value))
    if longest is not None and len(shown) > longest:
        shown = shown[:longest] + "..."
    return escape(shown)


def page(*parts: str) -> str:
    """The classes keep MathJax from reading a `$` in a name as the start of a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def headline(badge: str, colour: str, *facts: object) -> str:
    style = f"background:{colour};color:white;border-radius:4px;padding:2px 8px;font-weight:bold"
    rest = " &middot; ".join(map(text, facts))
    return f'<p style="margin:6px 0"><span style="{style}">{text(badge)}</span>&ensp;{rest}</p>'


def table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    numeric: Collection[str] = (),
    code: Collection[str] = (),
) -> str:
    styles = [f"{_CELL};text-align:{'right' if name in numeric else 'left'}" for name in columns]
    fonts = [_CODE if name in code else "" for name in columns]
    head = [f'<th style="{s}">{text(name)}</th>' for s, name in zip(styles, columns, strict=True)]
    body = [
        "".join(
            f'<td style="{style}{font}">{text(cell)}</td>'
            for style, font, cell in zip(styles, fonts, row, strict=True)
        )
        for row in rows
    ]
    lines = "".join(f"<tr>{row}</tr>" for row in body)
    return f"<table><thead><tr>{''.join(head)}</tr></thead><tbody>{lines}</tbody></table>"


def section(title: str, content: str, is_open: bool = True) -> str:
    summary = f'<summary style="cursor:pointer;font-weight:bold">{text(title)}</summary>'
    inner = f'<div style="margin:2px 0 8px 16px;overflow-x:auto">{content}</div>'
    return f"<details{' open' * is_open}>{summary}{inner}</details>"


def lines(items: Iterable[object], longest: int | None = LONGEST_TEXT) -> str:
    joined = "\n".join(text(item, longest) for item in items)
    return f'<pre style="margin:2px 0;white-space:pre-wrap">{joined}</pre>'
