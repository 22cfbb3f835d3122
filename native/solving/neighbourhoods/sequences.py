"""Keeps tasks in the order of a solution, which unlike their times leaves room to improve."""

from unanim.native.rows.resources import TaskRow


def kept_precedences(
    resource: TaskRow, solution: list[int], kept: set[int]
) -> list[tuple[int, int, int]]:
    """The direct precedences in `solution` among the `kept` starts: before, delay and after."""
    tasks: list[tuple[int, int, int]] = []
    for start, duration, present in zip(
        resource.starts, resource.durations, resource.present, strict=True
    ):
        is_present = solution[present] == 1 if present >= 0 else solution[~present] == 0
        if start in kept and is_present and solution[duration] > 0:
            tasks.append((solution[start], solution[start] + solution[duration], start))
    tasks.sort()
    precedences: list[tuple[int, int, int]] = []
    for place, (begin, end, start) in enumerate(tasks):
        first_end: int | None = None
        for later in range(place + 1, len(tasks)):
            later_begin, later_end, later_start = tasks[later]
            if first_end is not None and later_begin >= first_end:
                break
            if later_begin >= end:
                precedences.append((start, end - begin, later_start))
                first_end = later_end if first_end is None else min(first_end, later_end)
    return precedences
