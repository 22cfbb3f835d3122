import pytest

from unanim import ModelError
from unanim.models.formats import equations


@pytest.mark.parametrize(
    "text", ["SIXxTWO=BOX", "SIX x TWO = BOX", "six X two = box", "Six*Two=Box", "SIX\xd7TWO=BOX"]
)
def test_x_as_a_letter_and_as_an_operator(text):
    assert equations.parse(text) == [[(1, ["SIX", "TWO"])], [(1, ["BOX"])]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a word is missing"),
        ("A+B=", "a word is missing"),
        ("A+B", "there is no ="),
        ("A++B=C", "expected a word, found '\\+'"),
        ("A/B=C", "expected \\+, -, x, \\* or = before '/'"),
        ("A B=C", "before 'B'"),
        ("FUNXBBQ=SUMMER", "to multiply, write \\*"),
        ("A" * 10 + "*" + "B" * 9 + "=C", "at most 18 digits"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(ModelError, match=message):
        equations.parse(text)
