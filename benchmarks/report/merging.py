"""Joins the rows of several files, keeping apart the versions of a model or back end."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from unanim.harness.results.rows import Row


def merged(files: Sequence[Sequence[Row]]) -> list[Row]:
    """Where one name stands for several contents, each gets its number in order of appearance."""
    files = _told_apart(
        files,
        "instance",
        "fingerprint",
        lambda row: (row.family, row.model, row.instance, row.question),
    )
    files = _told_apart(files, "backend", "backend_fingerprint", lambda row: row.backend)
    return [row for rows in files for row in rows]


def _told_apart(
    files: Sequence[Sequence[Row]], name: str, fingerprint: str, key: Callable[[Row], Hashable]
) -> list[list[Row]]:
    contents: dict[Hashable, dict[str, None]] = defaultdict(dict)
    for rows in files:
        # A file with no fingerprints, such as one of format 1, is taken at its word.
        known = {key(row) for row in rows if getattr(row, fingerprint)}
        for row in rows:
            if key(row) in known:
                contents[key(row)][getattr(row, fingerprint)] = None

    def labelled(row: Row) -> Row:
        versions = list(contents[key(row)])
        changes: dict[str, Any] = {}
        if len(versions) == 1:
            changes[fingerprint] = versions[0]
        elif (own := getattr(row, fingerprint)) in versions:
            changes[name] = f"{getattr(row, name)} (version {versions.index(own) + 1})"
        return replace(row, **changes) if changes else row

    return [list(map(labelled, rows)) for rows in files]
