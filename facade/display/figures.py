"""Our matplotlib figures. Importing this imports matplotlib."""

import io

from matplotlib.figure import Figure


class Picture(Figure):
    """Shows in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def render(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, bbox_inches="tight")
    return content.getvalue()
