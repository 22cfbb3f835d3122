import datetime as dt

import numpy as np
import pandas as pd
import pytest

from unanim.errors import ModelError
from unanim.support.timeline import Timeline

MONDAY = Timeline("2027-01-04", "15min")
BERLIN = Timeline(pd.Timestamp("2027-03-28", tz="Europe/Berlin"), dt.timedelta(hours=1))


@pytest.mark.parametrize(
    "value",
    [
        26,
        "2027-01-04 06:30",
        " 2027/1/4 6:30",
        "6:30",
        "390min",
        "4 Jan 2027 06:30",
        "January 4, 2027 6:30",
        dt.time(6, 30),
        dt.datetime(2027, 1, 4, 6, 30),
        np.datetime64("2027-01-04T06:30"),
        pd.Timestamp("2027-01-04 06:30"),
        pd.Timedelta(hours=6.5),
    ],
)
def test_every_spelling_of_a_moment_gives_the_same_step(value):
    assert MONDAY.moment(value, "it") == 26


@pytest.mark.parametrize(
    "value", ["1h30min", "1:30", np.timedelta64(90, "m"), dt.timedelta(0, 5400)]
)
def test_every_spelling_of_a_duration_gives_the_same_steps(value):
    assert MONDAY.length(value, "it") == 6


def test_steps_are_elapsed_time_when_the_clocks_change():
    assert BERLIN.moment("2027-03-28 06:00", "it") == 5
    assert BERLIN.moment("2027-03-28 04:00+00:00", "it") == 5
    assert BERLIN.moments([5])[0] == pd.Timestamp("2027-03-28 06:00", tz="Europe/Berlin")


def test_steps_turn_back_into_times():
    assert list(MONDAY.moments([1, None]).isna()) == [False, True]
    assert MONDAY.moments([None]).dtype.kind == "M"
    assert MONDAY.lengths([6])[0] == pd.Timedelta("90min")
    assert list(Timeline().moments([6])) == [6]


@pytest.mark.parametrize(
    ("timeline", "value", "message"),
    [
        (MONDAY, "2027-01-04 06:31", "not a whole number of steps"),
        (MONDAY, "10min", "not a whole number of steps"),
        (MONDAY, "03/04/2027", "year first"),
        (MONDAY, "90", "write a duration"),
        (MONDAY, "2027-02-30", "is no date"),
        (MONDAY, pd.NaT, "missing"),
        (MONDAY, "2027-01-04 06:00+01:00", "the start has none"),
        (BERLIN, "2027-03-28 02:00", "skip or show twice"),
        (Timeline(), "2027-01-04", "give a `start`"),
        (Timeline(), "1h", "needs a step"),
    ],
)
def test_a_time_that_cannot_be_placed_is_an_error(timeline, value, message):
    with pytest.raises(ModelError, match=f"^the deadline.*{message}"):
        timeline.moment(value, "the deadline")
