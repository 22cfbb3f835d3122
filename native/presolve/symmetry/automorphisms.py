"""Generators of a coloured graph's automorphisms, by individualising and refining (McKay 1981).

As in saucy (Darga, Sakallah and Markov 2008), the work on one generator is about that on the
vertices that it moves. The search does not backtrack, so it may miss some. Each is checked.
"""

from typing import Final, final

from librt.vecs import append
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.support.buffers import Stack, filled, integers
from unanim.native.support.randomness import Random
from unanim.native.support.union_find import UnionFind

COLOUR_WEIGHTS: Final = 1 << 26
LABEL_WEIGHTS: Final = 4093
SIGNATURES: Final = (1 << 37) - 25
MAX_MISSES: Final = 3
"""So many vertices of a cell may fail to be the image of its first, before the rest are skipped."""
WORK_PER_VERTEX: Final = 12
"""Beside one unit for each edge; a vertex goes through dictionaries."""


@final
class LabelledGraph:
    def __init__(self, colours: list[int], edges: Stack) -> None:
        """`edges` has two vertices and a label for each. Colours and labels are small numbers."""
        self.colours = colours
        size = len(colours)
        starts = self.starts = filled(size + 1, 0)
        for edge in range(0, edges.size, 3):
            starts[edges.items[edge]] += 1
            starts[edges.items[edge + 1]] += 1
        for vertex in range(size):
            starts[vertex + 1] += starts[vertex]
        self.ends = filled(starts[size], 0)
        self.labels = filled(starts[size], 0)
        for edge in range(0, edges.size, 3):
            for side in range(2):
                tail = edges.items[edge + side]
                starts[tail] -= 1
                self.ends[starts[tail]] = edges.items[edge + 1 - side]
                self.labels[starts[tail]] = edges.items[edge + 2]

    def edges_at(self, vertex: i64, images: dict[int, int]) -> list[int]:
        """Their labels and the images of their other ends, in order."""
        found: list[int] = []
        for edge in range(self.starts[vertex], self.starts[vertex + 1]):
            end: int = self.ends[edge]
            found.append(int(self.labels[edge] << 32) + images.get(end, end))
        found.sort()
        return found


@final
class Palette:
    """Names colours by how they arose, so that two colourings that run alike use the same ones."""

    def __init__(self, count: int, work: i64) -> None:
        self.random = Random(1)
        self.weights = Stack()
        self.by_origin: dict[int, int] = {}
        self.work_left = work
        for _colour in range(count):
            self.fresh()

    def fresh(self) -> i64:
        self.weights.push(1 + self.random.below(COLOUR_WEIGHTS))
        return self.weights.size - 1

    def named(self, origin: int) -> i64:
        if origin not in self.by_origin:
            self.by_origin[origin] = self.fresh()
        return self.by_origin[origin]


@final
class Colouring:
    """A partition into cells, which can be refined and taken back."""

    def __init__(self, graph: LabelledGraph, palette: Palette) -> None:
        self.graph = graph
        self.palette = palette
        self.colours = integers(graph.colours)
        self.sizes = filled(palette.weights.size, 0)
        for colour in self.colours:
            self.sizes[colour] += 1
        self.signatures = filled(len(graph.colours), 0)
        self.trail = Stack()
        """Vertices, each with the colour that it had."""

    def copy(self) -> "Colouring":
        """With an empty trail."""
        other = Colouring(self.graph, self.palette)
        other.colours = self.colours[:]
        other.sizes = self.sizes[:]
        return other

    def cell_size(self, vertex: i64) -> i64:
        return self.sizes[self.colours[vertex]]

    def individualise(self, vertex: i64, colour: i64) -> None:
        self._recolour(vertex, colour)
        self.refine([vertex])

    def undo_to(self, mark: i64) -> None:
        while self.trail.size > mark:
            colour = self.trail.pop()
            vertex = self.trail.pop()
            self.sizes[self.colours[vertex]] -= 1
            self.sizes[colour] += 1
            self.colours[vertex] = colour

    def _recolour(self, vertex: i64, colour: i64) -> None:
        while len(self.sizes) <= colour:
            self.sizes = append(self.sizes, 0)
        self.trail.push_pair(vertex, self.colours[vertex])
        self.sizes[self.colours[vertex]] -= 1
        self.sizes[colour] += 1
        self.colours[vertex] = colour

    def refine(self, changed: list[int]) -> None:
        """Split cells by their edges to the vertices that have changed colour, until none does."""
        while changed and self.palette.work_left > 0:
            parts = self._parts(changed)
            touched: dict[int, int] = {}
            largest: dict[int, tuple[int, int]] = {}
            for origin, members in parts.items():
                cell = origin // SIGNATURES
                touched[cell] = touched.get(cell, 0) + len(members)
                most, leader = largest.get(cell, (0, 0))
                if len(members) > most or (len(members) == most and origin < leader):
                    largest[cell] = (len(members), origin)
            # One part of each cell keeps its colour, as the others tell all that it would.
            for cell, count in touched.items():
                if count == self.sizes[cell]:
                    del parts[largest[cell][1]]
            changed = []
            for origin, members in parts.items():
                colour = self.palette.named(origin)
                for vertex in members:
                    self._recolour(vertex, colour)
                changed += members

    def _parts(self, changed: list[int]) -> dict[int, list[int]]:
        """The neighbours of those vertices, by their colour and a hash of such edges."""
        graph = self.graph
        palette = self.palette
        signatures = self.signatures
        touched: list[int] = []
        for vertex in changed:
            weight = palette.weights.items[self.colours[vertex]]
            palette.work_left -= graph.starts[vertex + 1] - graph.starts[vertex]
            for edge in range(graph.starts[vertex], graph.starts[vertex + 1]):
                end = graph.ends[edge]
                if self.cell_size(end) > 1:
                    if signatures[end] == 0:
                        touched.append(end)
                    signatures[end] += weight * (1 + 1543 * graph.labels[edge] % LABEL_WEIGHTS)
        palette.work_left -= WORK_PER_VERTEX * len(touched)
        parts: dict[int, list[int]] = {}
        for vertex in touched:
            origin = int(self.colours[vertex]) * SIGNATURES + int(signatures[vertex] % SIGNATURES)
            parts.setdefault(origin, []).append(vertex)
            signatures[vertex] = 0
        return parts


def find_generators(
    graph: LabelledGraph, leading: int, work: i64, settings: Settings
) -> list[dict[int, int]]:
    """Each as the images of the vertices that it moves, among which is one of the `leading`.

    Where things are interchangeable, these are the swaps of neighbours.
    """
    palette = Palette(max(graph.colours, default=0) + 1, work)
    left = Colouring(graph, palette)
    left.refine(list(range(len(graph.colours))))
    right = left.copy()
    left.trail.clear()
    levels: list[tuple[int, int]] = []
    for vertex in range(leading):
        if left.cell_size(vertex) > 1 and 2 * palette.work_left > work:
            settings.checkpoint()
            levels.append((vertex, left.trail.size))
            _pair(left, vertex, right, vertex)
    orbits = UnionFind(len(graph.colours))
    generators: list[dict[int, int]] = []
    for vertex, mark in reversed(levels):
        left.undo_to(mark)
        right.undo_to(mark)
        misses = 0
        for image in range(vertex + 1, leading):
            orbit = orbits.root(vertex)
            is_done = orbits.sizes[orbit] >= left.cell_size(vertex) or misses >= MAX_MISSES
            if is_done or palette.work_left <= 0:
                break
            palette.work_left -= 1
            if left.colours[image] != left.colours[vertex] or orbits.root(image) == orbit:
                continue
            settings.checkpoint()
            images = _extend(left, vertex, right, image)
            left.undo_to(mark)
            right.undo_to(mark)
            if images:
                generators.append(images)
            misses += int(not images)
            for moved, target in images.items():
                orbits.join(integers([moved, target]))
    return generators[::-1]


def _pair(left: Colouring, vertex: i64, right: Colouring, image: i64) -> None:
    colour = left.palette.fresh()
    left.individualise(vertex, colour)
    right.individualise(image, colour)


def _extend(left: Colouring, vertex: int, right: Colouring, image: int) -> dict[int, int]:
    """An automorphism that takes the vertex to the image, or nothing."""
    mark = left.trail.size
    palette = left.palette
    while palette.work_left > 0:
        _pair(left, vertex, right, image)
        differing: set[int] = set()
        for trail in left.trail, right.trail:
            palette.work_left -= WORK_PER_VERTEX * (trail.size - mark) >> 1
            for place in range(mark, trail.size, 2):
                if left.colours[trail.items[place]] != right.colours[trail.items[place]]:
                    differing.add(trail.items[place])
        sources, targets = _cells(left, differing), _cells(right, differing)
        images: dict[int, int] = {}
        vertex = -1
        for colour, members in sources.items():
            if len(members) != len(targets.get(colour, [])):
                return {}
            images.update(zip(members, targets[colour], strict=True))
            if vertex < 0 and left.sizes[colour] > 1:
                vertex, image = members[0], targets[colour][0]
        if _is_automorphism(left.graph, images, palette):
            return images
        if vertex < 0:
            break
    return {}


def _cells(colouring: Colouring, vertices: set[int]) -> dict[int, list[int]]:
    cells: dict[int, list[int]] = {}
    for vertex in sorted(vertices):
        cells.setdefault(colouring.colours[vertex], []).append(vertex)
    return cells


def _is_automorphism(graph: LabelledGraph, images: dict[int, int], palette: Palette) -> bool:
    identity: dict[int, int] = {}
    for vertex, image in images.items():
        edges = graph.edges_at(vertex, images)
        palette.work_left -= WORK_PER_VERTEX * len(edges)
        if graph.colours[vertex] != graph.colours[image] or edges != graph.edges_at(
            image, identity
        ):
            return False
    return True
