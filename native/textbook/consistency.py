"""Propagation without search, up to singleton and path consistency."""

from typing import Any, Final

import numpy as np
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.domains import MAX_TRACKED_SPAN
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import engine_variable
from unanim.native.propagators.custom import values_of
from unanim.native.settings import Settings
from unanim.native.textbook.network import ARC, NODE, ConstraintNetwork, Observer
from unanim.native.textbook.state import index_of
from unanim.native.textbook.store import Store

MAX_PATH_VALUES: Final = 1000


def narrow(network: ConstraintNetwork, level: str, settings: Settings, observer: Observer) -> None:
    """Tell the observer what `node`, `singleton` or `path` consistency removes, or else arc."""
    while True:
        store = Store(network, NODE if level == "node" else ARC, settings, observer)
        consistent = store.propagate()
        if consistent and level == "path":
            _check_size(store)
        if consistent and not _could_gain_holes(store, network) and level in ("singleton", "path"):
            consistent = _try_singletons(store, observer)
        if not consistent:
            observer.failed(store.state.failed)
            return
        if not _could_gain_holes(store, network):
            break
        network = ConstraintNetwork(
            store.state.all_values(), network.scopes, network.shape_of, network.shapes
        )
    if level == "path":
        _close_paths(store, observer)


def _could_gain_holes(store: Store, network: ConstraintNetwork) -> bool:
    """Whether a variable that began too wide for a bitset has become narrow enough."""
    for index in range(len(network.domains)):
        size = store.domains.size(engine_variable(index))
        if 1 < size <= MAX_TRACKED_SPAN < len(network.domains[index]):
            return True
    return False


def _open_variables(store: Store) -> list[int]:
    variables: list[int] = [engine_variable(index) for index in range(len(store.state.codings))]
    return [variable for variable in variables if not store.domains.is_fixed(variable)]


def _assume(store: Store, variable: i64, code: i64) -> bool:
    """Open a level and propagate, unobserved."""
    observer = store.state.observer
    store.state.observer = None
    store.domains.open_level()
    consistent = store.domains.fix(variable, code, NO_REASON) and store.propagate()
    store.state.observer = observer
    return consistent


def _try_singletons(store: Store, observer: Observer) -> bool:
    """SAC-1 (Debruyne and Bessière 1997). A domain without a bitset is left to the arcs."""
    domains = store.domains
    has_changed = True
    while has_changed:
        has_changed = False
        for variable in _open_variables(store):
            if not domains.is_tracked(variable):
                continue
            for code in values_of(domains, variable):
                if domains.is_fixed(variable) or not domains.contains(variable, code):
                    continue
                survives = _assume(store, variable, code)
                store.engine.backtrack(0)
                if survives:
                    continue
                has_changed = True
                value = store.state.coding(variable).value(code)
                observer.refuted(index_of(variable), value, store.state.failed)
                domains.remove(variable, code, NO_REASON)
                if not store.propagate():
                    return False
    return True


def _check_size(store: Store) -> None:
    total = sum([int(store.domains.size(variable)) for variable in _open_variables(store)])
    if total > MAX_PATH_VALUES:
        raise LimitError(
            f"path consistency takes at most {MAX_PATH_VALUES:,} values in all, and arc "
            f"consistency leaves {total:,}"
        )


def _close_paths(store: Store, observer: Observer) -> None:
    """PC-1 (Montanari 1974) on one matrix, which has a row and a column for each value.

    A row starts as what its value leaves after arc consistency; PC-1 would get there too.
    """
    variables = _open_variables(store)
    cells = [(item, code) for item in variables for code in values_of(store.domains, item)]
    owners: Any = np.array([cell[0] for cell in cells])
    pairs: Any = np.zeros((len(cells), len(cells)), bool)
    for row in range(len(cells)):
        _assume(store, cells[row][0], cells[row][1])
        pairs[row] = [store.domains.contains(cell[0], cell[1]) for cell in cells]
        store.engine.backtrack(0)
    pairs = pairs & pairs.T
    count = -1
    while count != int(pairs.sum()):
        count = int(pairs.sum())
        for through in variables:
            store.settings.checkpoint()
            columns = pairs[:, owners == through].astype(np.float32)
            closed = pairs & (columns @ columns.T > 0)
            for lost in np.flatnonzero(pairs.diagonal() & ~closed.diagonal()).tolist():
                variable, code = cells[lost]
                value = store.state.coding(variable).value(code)
                observer.unpaired(index_of(variable), value, index_of(through))
            pairs = closed
