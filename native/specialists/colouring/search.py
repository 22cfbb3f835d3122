"""Bounds, local search, symmetry breaking and branching for a colouring problem."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.search.branching import DEFAULT_WINDOW, FIRST_FAIL, MINIMUM
from unanim.native.settings import Settings
from unanim.native.specialists.colouring.clique import CliqueSearch
from unanim.native.specialists.colouring.mycielski import MycielskiBound
from unanim.native.specialists.colouring.precedence import ValuePrecedence
from unanim.native.specialists.colouring.renaming import fit_colours
from unanim.native.specialists.colouring.shape import Shape
from unanim.native.specialists.colouring.tabu import TabuColouring
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT
from unanim.native.workers.worker import Specialist

MAX_MYCIELSKI_VERTICES: Final = 4096
OPENING_PER_VERTEX: Final = 4000
"""The work without progress after which the searches may load."""
PATIENCE_PER_VERTEX: Final = 16 * OPENING_PER_VERTEX
MYCIELSKI_DELAY: Final = 500
PRECEDENCE_LENGTH: Final = 48


@final
class Colouring(Specialist):
    def __init__(self, shape: Shape, width: i64, settings: Settings) -> None:
        super().__init__("colouring", EXPERT, PATIENCE_PER_VERTEX * shape.graph.size)
        self.is_opening = True
        self.reloads = True
        random = Random(settings.seed)
        self.shape = shape
        self.random = random
        self.cliques = CliqueSearch(shape.graph, random)
        self.mycielski: MycielskiBound | None = None
        settings.checkpoint()
        self.tabu = TabuColouring(shape, width, random)
        self.order = self.tabu.colour_greedily()
        self.mycielski_gain = 0
        self.fewest_colours = shape.colours + 1
        """Of any proper colouring so far, whether or not the side constraints allow it."""
        self.pinned_until: i64 = 0

    def covered_rows(self) -> list[object]:
        return self.shape.covered

    def step(self, incumbent: Incumbent, work: i64) -> None:
        bound = incumbent.bound
        if self.tabu.total > 0 or self.spent > 0:
            self._raise_bound(incumbent, work >> (2 if self.is_opening else 4))
        has_improved = not incumbent.is_proven() and self._recolour(incumbent, work)
        self.spent = self.cliques.work + self.tabu.work
        if self.mycielski is not None:
            self.spent += self.mycielski.work
        if has_improved or incumbent.bound > bound:
            self.note_progress()
        self.is_opening = (
            self.is_opening and self.idle() <= OPENING_PER_VERTEX * self.shape.graph.size
        )

    def _raise_bound(self, incumbent: Incumbent, work: i64) -> None:
        shape = self.shape
        cliques = self.cliques
        end = cliques.work + work
        while cliques.work < end and not incumbent.is_proven():
            cliques.try_once()
            incumbent.raise_bound(shape.objective_for(len(cliques.best)))
            is_due = cliques.work > incumbent.settings.delay(MYCIELSKI_DELAY * shape.graph.size)
            if is_due and not incumbent.is_proven():
                self._grow_clique(incumbent)

    def _grow_clique(self, incumbent: Incumbent) -> None:
        shape = self.shape
        if shape.graph.size > MAX_MYCIELSKI_VERTICES:
            return
        mycielski = self.mycielski = self.mycielski or MycielskiBound(shape.graph, self.random)
        if mycielski.work <= self.cliques.work * (1 + 8 * self.mycielski_gain):
            members = self.cliques.members
            clique = [int(members.items[place]) for place in range(members.size)]
            colours = mycielski.colours_needed(clique)
            self.mycielski_gain = max(self.mycielski_gain, colours - len(self.cliques.best))
            incumbent.raise_bound(shape.objective_for(colours))

    def _recolour(self, incumbent: Incumbent, work: i64) -> bool:
        shape = self.shape
        tabu = self.tabu
        wanted = shape.colours_below(incumbent.objective)
        if wanted < 1:
            incumbent.prove()
            return False
        if wanted < tabu.limit:
            tabu.restrict(wanted)
        if tabu.work > self.pinned_until:
            tabu.unpin()
        if not tabu.search(work):
            return False
        self.fewest_colours = min(self.fewest_colours, tabu.used())
        if self._offer(incumbent):
            return True
        if not tabu.pins and fit_colours(shape, tabu, incumbent.settings):
            self.pinned_until = (
                tabu.work + OPENING_PER_VERTEX * shape.graph.size + (self.idle() >> 2)
            )
            return tabu.total == 0 and self._offer(incumbent)
        if shape.ceiling != NONE and tabu.used() > 1:
            tabu.restrict(tabu.used() - 1)
        return False

    def _offer(self, incumbent: Incumbent) -> bool:
        values = [self.shape.first_value + int(colour) for colour in self.tabu.colours]
        return incumbent.offer(dict(zip(self.shape.variables, values, strict=True)))

    def adopt(self, colours: list[int], count: int) -> None:
        """Go on from a proper colouring of the graph, which has at most so many colours."""
        self.fewest_colours = min(self.fewest_colours, count)
        if count <= self.tabu.width:
            self.tabu.limit = count
            self.tabu.recolour(colours, {})
            self.note_progress()

    def needs_all_solutions(self) -> bool:
        return self.shape.has_interchangeable_colours

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        shape = self.shape
        is_symmetric = shape.has_interchangeable_colours and not builder.settings.hint
        self.guide(builder, shape.variables, shape.first_value, is_symmetric)

    def guide(self, builder: Builder, names: list[int], first: int, is_symmetric: bool) -> None:
        """For an engine with these variables as the vertices, and colours from `first` on."""
        clique = self.cliques.best
        variables = builder.variables([names[each] for each in dict.fromkeys(clique + self.order)])
        if is_symmetric:
            for place in range(max(len(clique), 1)):
                builder.require(builder.domains.fix(variables[place], first + place, NO_REASON))
            ValuePrecedence(builder.engine, variables[: len(clique) + PRECEDENCE_LENGTH])
        # Fewest values first is most colours around first, with ties in the greedy order.
        builder.branchers.append(
            builder.ordered_brancher(variables, FIRST_FAIL, MINIMUM, DEFAULT_WINDOW)
        )
