"""Rules for tables, which keep the rows that are still possible (Ullmann, 2007)."""

from collections.abc import Callable

from unanim.backends.constraint.store import ConflictError, Rule, Store, places_of

Rows = list[list[int | None]]


def _rule(variables: list[int], rows: Rows, use: Callable[[Store, Rows], None]) -> Rule:
    columns, remembered = places_of(variables), [rows]

    def prune(store: Store) -> None:
        [possible] = remembered
        for variable in set(store.changed):
            for column in columns[variable]:
                store.clock.check()
                cells = {row[column] for row in possible}
                if gone := {c for c in cells if c is not None and not store.contains(variable, c)}:
                    possible = [row for row in possible if row[column] not in gone]
        store.note(remembered, 0, possible)
        use(store, possible)

    return Rule(variables, prune, is_slow=True)


def table(variables: list[int], rows: Rows) -> Rule:
    def keep_supported(store: Store, possible: Rows) -> None:
        if not possible:
            raise ConflictError
        for column, variable in enumerate(variables):
            store.clock.check()
            cells = {row[column] for row in possible}
            if None not in cells:
                store.keep(variable, cells)  # type: ignore[arg-type]

    return _rule(variables, rows, keep_supported)


def forbidden_table(variables: list[int], rows: Rows) -> Rule:
    def avoid(store: Store, possible: Rows) -> None:
        for row in store.clock.paced(possible):
            cells = [(v, cell) for v, cell in zip(variables, row, strict=True) if cell is not None]
            unmet = [(v, cell) for v, cell in cells if not store.lower[v] == cell == store.upper[v]]
            if not unmet:
                raise ConflictError
            if len(unmet) == 1:
                store.remove(*unmet[0])

    return _rule(variables, rows, avoid)
