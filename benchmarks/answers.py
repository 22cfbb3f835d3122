"""Published answers, and the check of each row against them and against the other rows."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unanim.errors import ModelError
from unanim.harness.results.rows import Question, Row
from unanim.harness.results.sheet import Record, read_sheet
from unanim.harness.verdict import Answer, RunStatus, Sense, agreement, find_faults

PUBLISHED = "the published answer"

InstanceKey = tuple[str, str, str, Question, str]


@dataclass(frozen=True)
class Known:
    """Published bounds on an optimum or a count. With neither, only that a solution exists."""

    lower: int | None = None
    upper: int | None = None

    def answer(self, row: Row) -> Answer:
        """These bounds as an answer to the question that the row was asked."""
        if row.question is Question.COUNT:
            return Answer.counted(self.upper or 0)
        minimizing = row.sense is not Sense.MAXIMIZE
        best, bound = (self.upper, self.lower) if minimizing else (self.lower, self.upper)
        if best is None:
            status = RunStatus.FEASIBLE if bound is None else RunStatus.UNKNOWN
        else:
            status = RunStatus.OPTIMAL if best == bound else RunStatus.FEASIBLE
        return Answer(status, row.sense, best, bound)


def instance_key(row: Row) -> InstanceKey:
    return row.family, row.model, row.instance, row.question, row.fingerprint


def file_key(path: Path) -> str:
    """The same for a path however its letters are cased or composed."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def is_answers_file(path: Path) -> bool:
    return path.name.lower() == "answers.csv"


def read_published(folder: Path) -> dict[str, Known]:
    """The bounds in the folder's `answers.csv`, if it has one, by `file_key`."""
    path = next(filter(is_answers_file, sorted(folder.iterdir())), None)
    if path is None:
        return {}
    published: dict[str, Known] = {}
    for record in read_sheet(path, ["family", "file", "lower", "upper"]).records:
        lower, upper = _bound(record, "lower"), _bound(record, "upper")
        if lower is not None and upper is not None and lower > upper:
            raise ModelError(f"{record.place}: lower, {lower}, is above upper, {upper}")
        names = [record.cells.get(column, "").strip() for column in ("family", "file")]
        known = Known(lower, upper)
        if published.setdefault(file_key(folder.joinpath(*names)), known) != known:
            raise ModelError(f"{record.place}: {'/'.join(names)} has another answer above")
    return published


def judge(rows: Sequence[Row], known: Mapping[InstanceKey, Known]) -> list[Row]:
    """The rows, with `agrees` decided and each contradiction in `note`."""
    groups: dict[InstanceKey, list[int]] = defaultdict(list)
    for place, row in enumerate(rows):
        groups[instance_key(row)].append(place)
    judged = list(rows)
    for key, places in groups.items():
        group = _judge_instance([rows[place] for place in places], known.get(key))
        for place, row in zip(places, group, strict=True):
            judged[place] = row
    return judged


def judge_afresh(rows: Sequence[Row], known: Mapping[InstanceKey, Known]) -> list[Row]:
    """As `judge`, but earlier verdicts lapse, since the evidence for them may have changed."""
    blank = [
        replace(row, agrees=None, note="")
        if row.agrees is False and row.status is not RunStatus.ERROR
        else replace(row, agrees=None)
        for row in rows
    ]
    return [
        old if old.agrees is new.agrees else new
        for old, new in zip(rows, judge(blank, known), strict=True)
    ]


def _judge_instance(rows: list[Row], known: Known | None) -> list[Row]:
    backends = [row.backend for row in rows]
    labels = [
        backend if backends.count(backend) == 1 else f"{backend} (run {number})"
        for number, backend in enumerate(backends, 1)
    ]
    answers = {label: row.answer for label, row in zip(labels, rows, strict=True)}
    complaints: dict[str, str] = {}
    confirmed = set()
    if known is not None:
        for label, row in zip(labels, rows, strict=True):
            # Beating a published bound is as suspect as missing it, so either fault counts.
            pair = {label: row.answer, PUBLISHED: known.answer(row)}
            if faults := find_faults(pair):
                complaints[label] = faults[0].message
                del answers[label]
            elif agreement(pair, faults)[label]:
                confirmed.add(label)
    for fault in find_faults(answers):
        complaints |= dict.fromkeys(fault.suspects, fault.message)
    sound = {
        row.backend
        for label, row in zip(labels, rows, strict=True)
        if row.answer.conclusive and label not in complaints and row.agrees is not False
    }
    judged = []
    for label, row in zip(labels, rows, strict=True):
        if label in complaints or row.agrees is False:
            row = replace(row, agrees=False, note=row.note or complaints.get(label, ""))
        elif label in confirmed or (row.answer.conclusive and sound - {row.backend}):
            row = replace(row, agrees=True)
        judged.append(row)
    return judged


def _bound(record: Record, column: str) -> int | None:
    if column not in record.cells:
        raise ModelError(f"{record.place}: the row ends before its {column} cell")
    return record.integer(column, None) if record.cells[column].strip() else None
