from pathlib import Path

import pytest

SIGNATURES = {"png": b"\x89PNG", "SVG": b"<?xml", "pdf": b"%PDF", "jpg": b"\xff\xd8"}


@pytest.mark.parametrize("ending", SIGNATURES)
def test_the_ending_picks_the_format(unanim, ending):
    assert unanim(f"solve tsp cities=4 --plot tour.{ending}").exit_code == 0
    assert Path(f"tour.{ending}").read_bytes().startswith(SIGNATURES[ending])


def test_a_file_is_replaced_only_on_request(unanim):
    Path("tour.png").write_text("mine")
    refused = unanim("solve tsp --plot tour.png")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert Path("tour.png").read_text() == "mine"
    assert unanim("solve tsp --plot tour.png --overwrite").exit_code == 0
    assert Path("tour.png").read_bytes().startswith(SIGNATURES["png"])


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("tsp --plot out.txt", 2, "must end in one of .png"),
        ("tsp --plot nowhere/out.png", 2, "there is no folder"),
        ("sudoku --count --plot out.png", 2, "no solution for --plot"),
        ("own.py --plot out.png", 2, "has no picture"),
        ("magic-square n=2 --plot out.png", 0, "no solution to draw"),
    ],
)
def test_no_picture(unanim, line, code, message):
    Path("own.py").write_text("import unanim as cp\nmodel = cp.Model()\nmodel.bool_var()")
    outcome = unanim(f"solve {line}")
    assert outcome.exit_code == code
    assert message in outcome.stderr
    assert not list(Path().glob("out.*"))


@pytest.mark.parametrize(
    ("structure", "label"),
    [
        ("cp.Schedule(model, horizon=9).task('polish', 2)", "polish"),
        ("cp.Fleet(model, [[0, 3], [4, 0]])", "distance 7"),
    ],
)
def test_a_lone_schedule_or_fleet_is_drawn(unanim, structure, label):
    Path("own.py").write_text(f"import unanim as cp\nmodel = cp.Model()\n{structure}")
    assert unanim("solve own.py --plot out.svg").exit_code == 0
    assert label in Path("out.svg").read_text()
