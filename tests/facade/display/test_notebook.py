from html.parser import HTMLParser

import pytest

import unanim as cp

HOSTILE = "<img src=x onerror=\"alert('$1')\">&amp;"


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        if data.strip():
            self.texts.append(data.strip())


def test_users_text_stays_text():
    model = cp.Model()
    work = model.bool_vars({HOSTILE: [HOSTILE], "day": [HOSTILE, "Tue"]}, name=HOSTILE)
    model.choice_var([HOSTILE], name=HOSTILE + "1")
    model.choice_vars([HOSTILE], 2)
    model.add(work.sum(HOSTILE) == 1, name=HOSTILE)
    model.prefer(~work, name=HOSTILE)
    for shown in (model, model.solve()):
        page = Page(shown)
        assert "img" not in page.tags
        assert HOSTILE in page.texts


def test_a_result_shows_its_figures_and_values():
    model = cp.Model()
    grid = model.int_vars(0, 9, (2, 2), name="grid")
    flag = model.bool_var("flag")
    model.add(grid == [[5, 6], [7, 8]])
    model.maximize(grid.sum() + flag)
    result = model.solve("native")
    model.int_var(0, 1, name="later")
    status, facts, *rest = Page(result).texts
    assert (status, facts.split(" · ")[0]) == ("optimal", "objective 27")
    assert rest == [*["variable", "value", "flag", "True", "grid"], *"01056178"]


def test_a_model_counts_its_rules():
    model = cp.Model()
    x = model.int_vars(0, 9, 3, name="x")
    model.add(x[0] != x[1], x[1] != x[2], name="differ")
    model.minimize(x[0])
    texts = Page(model).texts
    assert texts[texts.index("differ") :] == ["differ", "2", "x[0] != x[1]", "minimize", "x[0]"]


@pytest.mark.parametrize("shape", [0, (), 5000, (70, 70), (9, 9, 9), {"a": 9, "b": 9, "c": 50}])
def test_any_size_gives_a_short_page(shape):
    model = cp.Model()
    model.int_vars(3, 3, shape)
    for number in range(300):
        model.add(model.int_var(0, 0) == 0, name=f"rule {number}")
    for shown in (model, model.solve()):
        assert "more" in Page(shown).texts[-1]
        assert len(shown._repr_html_()) < 40_000


def test_no_solution_is_just_a_headline():
    model = cp.Model()
    model.add(False)
    assert Page(model.solve()).texts[0] == "infeasible"
    assert Page(cp.Model()).texts[0] == "Model"
