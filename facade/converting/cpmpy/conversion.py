"""`from_cpmpy`."""

from __future__ import annotations

import sys
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arguments import add_constraints
from unanim.model import Model
from unanim.support.collector import without_collector


class Conversion:
    """A model that grows by CPMpy's constraints."""

    def __init__(self) -> None:
        from unanim.converting.cpmpy.expressions import Converter, CpmpyTranslator

        self.model = Model()
        self.ids: dict[str, int] = {}
        table = self.model._draft.table
        table.translator = CpmpyTranslator(self.ids)
        self._converter = Converter(table, self.ids, may_declare=True)
        self._added = 0

    def add(self, constraints: Any) -> None:
        """One constraint, or nested lists of them, which messages then call by one place."""
        place = f"constraints[{self._added}]"
        self._added += 1
        description = getattr(constraints, "_description", None)
        try:
            self._post(self.convert(constraints), description and description.text, place)
        except ModelError as error:
            raise ModelError(f"{place}: {error}") from None

    def optimise(self, objective: Any, minimising: bool) -> None:
        (self.model.minimize if minimising else self.model.maximize)(self.convert(objective))

    def convert(self, item: Any) -> Any:
        converter = self._converter
        ours = converter.convert(item)
        if converter.definitions:
            self._post(converter.definitions, None, "decompositions")
            converter.definitions = []
        return ours

    def finished(self) -> Model:
        if auxiliaries := self._converter.auxiliaries:
            # A decomposition's variables may be free, and must not multiply the solutions.
            self.model._draft.distinct_on = sorted(set(self.ids.values()) - auxiliaries)
        return self.model

    def _post(self, constraints: Any, name: str | None, place: str) -> None:
        problem = self.model._draft
        origin = (name, place, 0, None)
        add_constraints(constraints, problem.table, origin, problem.constraints, problem.origins)


@without_collector()
def from_cpmpy(model: Any) -> Model:
    """A model with the meaning of a CPMpy `Model`, which is left as it is.

    Its results can be read with the original's variables, arrays and expressions.
    """
    if not is_cpmpy_model(model):
        raise ModelError(f"from_cpmpy takes a cpmpy.Model, not {model!r:.80}")
    conversion = Conversion()
    for constraints in model.constraints:
        conversion.add(constraints)
    if model.objective_ is not None:
        conversion.optimise(model.objective_, model.objective_is_min)
    return conversion.finished()


def is_cpmpy_model(model: object) -> bool:
    library = sys.modules.get("cpmpy")
    return library is not None and isinstance(model, library.Model)
