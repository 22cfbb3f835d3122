"""Puts a network's constraints on the variables of the search."""

from collections.abc import Sequence
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.loading.builder import engine_variable
from unanim.native.settings import SLICE, Settings
from unanim.native.support.bits import WORD
from unanim.native.support.buffers import padded_lists
from unanim.native.textbook.network import ARC, CHECK, GENERATE, ConstraintNetwork, Observer
from unanim.native.textbook.relation import Coding, PairTable, Relation, reaches_fixpoint
from unanim.native.textbook.reviser import Reviser
from unanim.native.textbook.state import State, index_of


@final
class Store:
    """A reviser's number in the engine is its constraint's place in the network."""

    def __init__(
        self,
        network: ConstraintNetwork,
        inference: i64,
        settings: Settings,
        observer: Observer | None,
    ) -> None:
        codings: dict[Sequence[int], Coding] = {}
        for values in network.domains:
            if values not in codings:
                codings[values] = Coding(values)
        state = State([codings[values] for values in network.domains], inference, observer)
        self.state = state
        self.engine = state.engine
        self.domains = state.domains
        self.settings = settings
        self.revisers = vec[Reviser]()
        self.revisers_of = padded_lists(vec[vec[i64]](), len(network.domains))
        """For each variable of the network, the numbers of its constraints."""
        self.objective: Reviser | None = None
        self.tables: dict[tuple[Relation, Coding, Coding], PairTable] = {}
        relations: list[Relation] = []
        for shape in network.shapes:
            settings.checkpoint()
            relations.append(Relation(shape, settings))
        for number in range(len(network.scopes)):
            settings.pace(len(network.scopes[number]) + 2)
            self._post(network.scopes[number], relations[network.shape_of[number]])
        self.engine.pause_at = self.domains.work + SLICE

    def _post(self, indices: list[int], relation: Relation) -> None:
        scope = vec[i64]([engine_variable(index) for index in indices])
        is_objective = bool(relation.builder.problem.objective)
        table = None if is_objective else self._table(scope, relation)
        reviser = Reviser(self.state, scope, relation, table)
        self.revisers = append(self.revisers, reviser)
        if is_objective:
            self.objective = reviser
            return
        for index in indices:
            self.revisers_of[index] = append(self.revisers_of[index], reviser.number)

    def _table(self, scope: vec[i64], relation: Relation) -> PairTable | None:
        if len(scope) != 2:
            return None
        for variable in scope:
            size = self.domains.size(variable)
            if size > WORD or (size > 1 and not self.domains.is_tracked(variable)):
                return None
        first = self.state.coding(scope[0])
        second = self.state.coding(scope[1])
        key = (relation, first, second)
        if key not in self.tables:
            self.tables[key] = PairTable(relation, first, second)
        return self.tables[key]

    def propagate(self) -> bool:
        return reaches_fixpoint(self.engine, self.settings)

    def note_assignment(self, variable: i64) -> None:
        """Call up the constraints that have waited for search to assign this variable."""
        state = self.state
        if state.inference == ARC:
            return
        state.mark_assigned(variable)
        schedule = self.engine.schedule
        if state.inference == GENERATE:
            if state.is_complete():
                for number in range(len(self.revisers)):
                    schedule.add(number)
        elif state.inference == CHECK:
            self._schedule_checks(variable)
        else:
            for number in self.revisers_of[index_of(variable)]:
                schedule.add(number)

    def _schedule_checks(self, variable: i64) -> None:
        """Those with the oldest assignments go first, so that a backjump goes furthest."""
        due: list[tuple[int, int]] = []
        for number in self.revisers_of[index_of(variable)]:
            reviser = self.revisers[number]
            if reviser.count_open() == 0:
                newest: i64 = -1
                for other in reviser.scope:
                    if other != variable:
                        latest = max(self.domains.latest[other], self.domains.latest[other ^ 1])
                        newest = max(newest, latest)
                due.append((newest, number))
        self.domains.work += 4 * len(self.revisers_of[index_of(variable)])
        due.sort()
        for check in due:
            self.engine.schedule.add(check[1])

    def recall_objective(self) -> None:
        """Its limit may have moved since the level that search has returned to."""
        if self.objective is not None:
            self.engine.schedule.add(self.objective.number)
