"""The search tree as SVG."""

from html import escape

from unanim.support.text import escaped
from unanim.teaching.domains import number_text
from unanim.teaching.recording import Step

SIGNATURE = "unanim trace"

_ROW = 58
_HEIGHT = 22
_GAP = 6
_LETTER = 7.3
_MARGIN = 20
_LONGEST_LABEL = 24
_WIDEST_CENTRED = 1100
_STYLE = """
.tree text { font: 12px ui-monospace, Menlo, Consolas, monospace; text-anchor: middle;
  dominant-baseline: central; fill: #1c2430; }
.tree .name { fill: #4a5568; }
.tree .edge { stroke: #a3adba; fill: none; }
.tree .step rect { fill: #fff; stroke: #6b7788; }
.tree .clause rect { fill: #f1e9ff; stroke: #7445c7; }
.tree .failure rect { fill: #fde3e0; stroke: #c5362b; rx: 2px; }
.tree .solution rect { fill: #1f7a43; stroke: #1f7a43; }
.tree .solution text { fill: #fff; font-weight: bold; }
.tree .infeasible rect { fill: #c5362b; stroke: #c5362b; }
.tree .infeasible text { fill: #fff; font-weight: bold; }
.tree .cut rect { fill: #fff3d1; stroke: #9a7414; stroke-dasharray: 4 2; }
.tree .jump { stroke: #d2690a; stroke-width: 1.8px; stroke-dasharray: 5 3; fill: none;
  marker-end: url(#arrow); }
"""


def tree_svg(steps: list[Step], is_infeasible: bool, is_cut: bool) -> str:
    """A decision shows its value, under the name of its variable, and a solution its objective."""
    kinds = [f"step {step.kind} {step.outcome}" for step in steps]
    last = len(steps) - 1
    if is_cut:
        steps = [*steps, Step("clause", last, "record", "ends")]
        kinds.append("cut")
    children: list[list[int]] = [[] for _ in steps]
    for number, step in enumerate(steps):
        if step.parent is not None:
            children[step.parent].append(number)
    headings = [_heading(steps, below) for below in children]
    labels = [_label(step, "" if step.parent is None else headings[step.parent]) for step in steps]
    if is_infeasible:
        labels[0], kinds[0] = "start: no solution", f"{kinds[0]} infeasible"
    for number, step in enumerate(steps):
        if step.objective is not None:
            headings[number] = _short(f"objective {number_text(step.objective)}")
    own = [max(_LETTER * len(label) + 12, _HEIGHT) for label in labels]
    least = [max(width, _LETTER * len(text)) for width, text in zip(own, headings, strict=True)]
    xs, ys, width = _layout(children, least)

    edges, names, jumps, nodes = [], [], [], []
    for number, step in enumerate(steps):
        x, y, half = xs[number], ys[number], own[number] / 2
        tag = f'data-step="{min(number, last)}"'
        if step.parent is not None:
            path = f"M{xs[step.parent]:.0f} {ys[step.parent] + 11}v22H{x:.0f}V{y - 11}"
            edges.append(f'<path class="edge" {tag} d="{path}"/>')
        if headings[number]:
            names.append(
                f'<rect x="{x - 3:.0f}" y="{y + 15}" width="6" height="14" fill="#fff"/>'
                f'<text class="name" {tag} x="{x:.0f}" y="{y + 22}">'
                f"{_text(headings[number])}</text>"
            )
        if step.jump is not None:
            end_x, end_y = xs[step.jump] + own[step.jump] / 2 + 3, ys[step.jump]
            bend = max(x + half, end_x) + 34
            path = f"M{x + half:.0f} {y}C{bend:.0f} {y} {bend:.0f} {end_y} {end_x:.0f} {end_y}"
            jumps.append(f'<path class="jump" {tag} d="{path}"/>')
        nodes.append(
            f'<g class="{kinds[number]}" {tag}>'
            f"<title>{_text(str(step))}</title>"
            f'<rect x="{x - half:.0f}" y="{y - 11}" width="{2 * half:.0f}" height="{_HEIGHT}" '
            f'rx="11"/><text x="{x:.0f}" y="{y}">{_text(labels[number])}</text></g>'
        )
    height = max(y + 12 * bool(heading) for y, heading in zip(ys, headings, strict=True))
    size = round(width + 2 * _MARGIN + 14), height + _MARGIN + 4
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="tree" data-generator="{SIGNATURE}" '
            f'width="{size[0]}" height="{size[1]}" viewBox="0 0 {size[0]} {size[1]}">',
            f"<style>{_STYLE}</style>",
            '<marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" '
            'markerHeight="5" orient="auto"><path d="M0 0L8 4L0 8z" fill="#d2690a"/></marker>',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *edges,
            *names,
            *jumps,
            *nodes,
            "</svg>\n",
        ]
    )


def _text(text: str) -> str:
    return escape(escaped(text))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else f"…{text[1 - _LONGEST_LABEL :]}"


def _heading(steps: list[Step], below: list[int]) -> str:
    """The variable that the steps below all decide on, if there is one."""
    names = {steps[each].variable if steps[each].kind == "decision" else "" for each in below}
    return _short(names.pop()) if len(names) == 1 else ""


def _label(step: Step, heading: str) -> str:
    return _short(step.change.removeprefix("= ") if heading else str(step))


def _layout(children: list[list[int]], least: list[float]) -> tuple[list[float], list[int], float]:
    """Each subtree has a band of its own. Children come after their parents."""
    count = len(children)
    below, widths = [0.0] * count, [0.0] * count
    for number in reversed(range(count)):
        below[number] = sum(widths[child] for child in children[number])
        widths[number] = max(least[number], below[number]) + _GAP
    lefts, ys = [float(_MARGIN)] * count, [_MARGIN + 4] * count
    for number in range(count):
        left = lefts[number] + (widths[number] - below[number]) / 2
        for child in children[number]:
            lefts[child], ys[child] = left, ys[number] + _ROW
            left += widths[child]
    xs = [left + width / 2 for left, width in zip(lefts, widths, strict=True)]
    for number in reversed(range(count)):
        if below[number] > _WIDEST_CENTRED:
            # Above its first child, a step stays in view with the search below it.
            xs[number] = max(xs[children[number][0]], lefts[number] + least[number] / 2)
    return xs, ys, widths[0]
