"""A small ward as a file, and the rules of rostering in plain Python."""

from itertools import groupby, pairwise, product

SAMPLE = """\
# A ward for the tests
SECTION_HORIZON
7

SECTION_SHIFTS
E,480,
L,600,E

SECTION_STAFF
Ann,E=7|L=1,2600,1400,3,2,2,1
Bob,E=3|L=7,2400,1000,4,1,2,0

SECTION_DAYS_OFF
Ann,2
Bob,0,4

SECTION_SHIFT_ON_REQUESTS
Ann,0,L,3
Bob,3,E,2

SECTION_SHIFT_OFF_REQUESTS
Ann,5,E,4

SECTION_COVER
""" + "".join(
    f"{day},{shift},{(day + (shift == 'L')) % 3 % 2},{10 + day},2\n"
    for day in range(7)
    for shift in "EL"
)


def keeps_contract(ward, nurse, row):
    """`row` has the shift, or None, of each day."""
    limits, bans = ward.staff.loc[nurse], set(map(tuple, ward.bans.to_numpy()))
    off = ward.days_off[ward.days_off["nurse"] == nurse]["day"]
    spells = [(works, len(list(days))) for works, days in groupby(s is not None for s in row)]
    weekends = {day // 7 for day, shift in enumerate(row) if shift and day % 7 > 4}
    return (
        not any(pair in bans for pair in pairwise(row))
        and all(length <= limits["max_run"] for works, length in spells if works)
        and all(n >= limits["min_run" if works else "min_rest"] for works, n in spells[1:-1])
        and len(weekends) <= limits["max_weekends"]
        and not any(row[day] for day in off)
        and all(row.count(shift) <= most for shift, most in ward.quotas[nurse].items())
        and limits["min_minutes"] <= sum(ward.minutes[s] for s in row if s) <= limits["max_minutes"]
    )


def pricing(ward):
    """A function from each nurse's row to the penalty."""
    requests, cover = list(ward.requests.to_numpy()), list(ward.cover.itertuples())

    def penalty(rows):
        total = sum(w for nurse, day, s, wanted, w in requests if (rows[nurse][day] == s) != wanted)
        for (day, shift), need, under, over in cover:
            surplus = sum(row[day] == shift for row in rows.values()) - need
            total += max(surplus * over, -surplus * under)
        return total

    return penalty


def legal_rows(ward, nurse):
    every = product([None, *ward.minutes.index], repeat=ward.days)
    return [row for row in every if keeps_contract(ward, nurse, row)]


def optimum(ward):
    penalty, nurses = pricing(ward), ward.staff.index
    rosters = product(*(legal_rows(ward, nurse) for nurse in nurses))
    return min(penalty(dict(zip(nurses, rows, strict=True))) for rows in rosters)


def checked_penalty(ward, flat):
    """Of the Booleans by nurse, day and shift, which must keep every contract."""
    cells, rows = iter(flat), {}
    for nurse in ward.staff.index:
        days = [[s for s in ward.minutes.index if next(cells)] for _ in range(ward.days)]
        assert max(map(len, days)) <= 1
        rows[nurse] = tuple(shifts[0] if shifts else None for shifts in days)
        assert keeps_contract(ward, nurse, rows[nurse])
    return pricing(ward)(rows)
