"""Our matplotlib figures. Importing this imports matplotlib."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from unanim.support.process_state import SharedSetting


def rc_setting(name: Any, value: object) -> SharedSetting:
    """Unlike `matplotlib.rc_context`, it restores only this setting, and suits threads."""

    @contextmanager
    def changed() -> Iterator[None]:
        before = matplotlib.rcParams[name]
        try:
            matplotlib.rcParams[name] = value
            yield
        finally:
            matplotlib.rcParams[name] = before

    return SharedSetting(changed)


without_formulas = rc_setting("text.parse_math", False)
"""Labels are users' text."""


class Picture(Figure):
    """Shows in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def render(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, bbox_inches="tight")
    return content.getvalue()
