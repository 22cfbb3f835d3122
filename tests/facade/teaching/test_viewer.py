"""The viewer, in headless Chromium."""

from selenium.webdriver import Keys

import unanim as cp
from tests.facade.teaching.cases import EASY_SUDOKU, australia, queens
from unanim.models import golomb, sudoku


def domains(page):
    return page.each("#domains tr", "[...e.querySelectorAll('.left')].map((v) => v.textContent)")


def test_each_step_shows_its_domains_forward_and_back(view):
    m, q = queens(6)
    trace = m.trace(on_failure="learn")
    page = view(trace.to_html())
    page.find("#staged").click()
    numbers = range(len(trace.steps))
    for key, order in ((Keys.ARROW_RIGHT, numbers), (Keys.ARROW_LEFT, reversed(numbers))):
        for number in order:
            assert domains(page) == [list(map(str, own)) for own in trace.domains(number)[q]]
            page.press(key)


def test_buttons_keys_and_the_tree_move_between_steps(view):
    page = view(queens(4)[0].trace(inference="forward", all_solutions=True).to_html())
    assert not page.find("#back").is_enabled()
    page.find("#forward").click()
    assert page.find("#heading").text == "Step 1: Try q[0] = 0"
    assert page.texts("#domains .now") == list("010203")
    assert "q[3] loses 3 q[0] != q[3] - 3 (diagonals" in " ".join(page.find("#events").text.split())
    page.point_at("#domains .now")
    assert page.find("#why").text.startswith("q[1] lost 0 at step 1: q[0] != q[1]")
    page.find("#solution").click()
    assert domains(page) == [["1"], ["3"], ["0"], ["2"]] and len(page.texts("#board .queen")) == 4
    page.press(Keys.ARROW_UP)
    assert page.find("#heading").text == "Step 7: Try q[2] = 0"
    page.find('#tree .step[data-step="2"]').click()
    assert page.find("#events .failure").text.startswith("Fails: ")
    page.press(Keys.END)
    assert page.find("#position").text == "step 16 of 16" and not page.texts("#tree .future")
    page.find("#first").click()
    assert page.find("#heading").text == "Step 0: Start"


def test_a_sudoku_is_solved_step_by_step_without_search(view):
    page = view(sudoku.make(EASY_SUDOKU)[0].build().model.trace().to_html())
    assert page.find("#findings").text.startswith("Propagation was enough")
    assert page.texts("#board .value") == [cell for cell in EASY_SUDOKU if cell in "123456789"]
    assert page.texts("#board .row") == page.texts("#board .column") == list("012345678")
    assert "given" in page.find("#key").text
    page.press(Keys.ARROW_RIGHT)
    assert page.find("#heading").text == "Step 1: Propagate from grid[0, 2] = 3"
    assert set(page.texts("#board .now")) == {"3"}
    page.press(Keys.END)
    assert 32 < int(page.find("#position").text.split()[-1]) <= 81
    assert "Propagation was enough" in page.find("#events .ending").text
    assert "".join(page.texts("#board .value"))[:18] == "483921657967345821"
    assert len(page.texts("#board .frame")) == 9


def test_a_colouring_has_a_graph(view):
    m, colour = australia()
    trace = m.trace(inference="forward", variables="degree")
    page = view(trace.to_html())
    page.press(Keys.END)
    vertices = page.browser.find_elements("css selector", ".tint")
    assert [each.get_attribute("fill") for each in vertices] == trace.result[colour.values()]
    assert len(page.texts("#board .link")) == 9


def test_a_colour_stands_for_one_value(view):
    def colours(*domains):
        m = cp.Model()
        x = [m.choice_var(values) for values in domains]
        m.add(x[0] != x[1])
        page = view(m.trace().to_html())
        page.press(Keys.END)
        key = page.each(
            "#key .swatch", "[e.parentNode.textContent, getComputedStyle(e).background]"
        )
        fills = page.each(".tint", "getComputedStyle(e).fill")
        return [next(value for value, shown in key if shown.startswith(fill)) for fill in fills]

    assert colours(["a", "b"], ["b", "c"], ["c", "d"], ["b"]) == ["a", "b", "c", "b"]
    assert colours(["gray"], ["grey"], ["white"]) == ["gray", "grey", "white"]
    assert len(colours(*([f"v{k}"] for k in range(14)))) == 12


def test_boards_have_coordinates_and_a_key(view):
    page = view(queens(4)[0].trace().to_html())
    assert page.texts("#board .row") == ["q[0]", "q[1]", "q[2]", "q[3]"]
    assert page.texts("#board .column") == list("0123") and "♛tried" in page.texts("#key span")
    m = cp.Model()
    m.bool_vars({"nurse": ["Ann", "Bo"], "day": ["Monday", "Tuesday"]}, name="works")
    page = view(m.trace().to_html())
    assert page.texts("#board .coordinate") == ["Ann", "Bo", "Monday", "Tuesday"]


def test_an_explanation_and_a_scroll_position_end_with_their_step(view):
    page = view(queens(12)[0].trace(inference="forward", limit=4).to_html())
    page.press(Keys.ARROW_RIGHT)
    page.point_at("#domains .now")
    assert "at step 1" in page.find("#why").text
    assert page.each("#events", "(e.scrollTop = 99, e.scrollTop)") == [99]
    page.press(Keys.ARROW_RIGHT)
    assert page.find("#why").text.startswith("Point at")
    assert page.each("#events", "[e.scrollTop, e.scrollHeight > e.clientHeight]") == [[0, True]]


def test_optimising_shows_the_objective_and_the_bound(view):
    page = view(golomb.make(4).build().model.trace().to_html())
    assert page.texts("#goal span") == ["Best so far: none", "Minimise marks[3]"]
    page.press("s")
    assert page.find("#events .solution").text == "A solution, with objective 7."
    page.press(Keys.ARROW_DOWN)
    assert page.texts("#goal span")[:2] == ["Best so far: 7", "Bound here: at least 8"]
    assert page.find("#events .failure").text.endswith("objective: marks[3] < 7")
    page.press(Keys.END)
    assert page.find("#events .ending").text == "The search is over. The optimum is 6."
    assert {"objective 7", "objective 6"} < set(page.texts("#tree .name"))


def test_infeasibility_is_marked(view):
    page = view(queens(3)[0].trace(inference="forward").to_html())
    assert page.texts("#tree .infeasible text") == ["start: no solution"]
    page.press(Keys.END)
    assert page.find("#events .ending").text == "The search is over. There is no solution."


def test_the_end_of_a_short_record_is_marked(view):
    page = view(queens(8)[0].trace(limit=5).to_html())
    assert "Recording stopped after 5 steps" in page.find("#warnings").text
    assert not page.texts("#events .ending")
    page.find("#tree .cut").click()
    assert page.find("#events .ending").text == "The record ends here, but the search went on."


def test_a_wide_tree_folds_to_its_path_even_in_a_narrow_window(view):
    trace = queens(7)[0].trace(inference="none", all_solutions=True, limit=600)
    page = view(trace.to_html(), width=400)
    page.press("s")
    assert not page.overflows("html, #tree, #levels")
    chosen = page.each("#levels .path", "e.firstChild.textContent")
    assert chosen == ["start", *"0246135"]
    assert page.texts("#levels th")[1:] == [f"q[{row}]" for row in range(7)]
    page.find("#levels tr:nth-child(2) button:nth-child(2)").click()
    assert page.find("#heading").text.endswith("Try q[0] = 1")
    page.find("#fold").click()
    assert page.overflows("#tree")


def test_names_stay_text_and_large_numbers_exact(view):
    name = '</script><img src=x onerror="document.title=1"> $title <!--'
    m = cp.Model()
    x, y = m.choice_var([name, "b"], name), m.int_var(2**60, 2**60 + 10**6, "y")
    m.add(cp.implies(x == name, y > 2**60 + 2), name=name)
    page = view(m.trace(title=name).to_html())
    page.press(Keys.END)
    assert page.browser.title == name and not page.texts("img")
    assert domains(page) == [[name], [str(2**60 + 3)]]


def test_it_works_in_a_notebooks_frame(view):
    page = view("<!DOCTYPE html><meta charset=utf-8>" + queens(4)[0].trace()._repr_html_())
    page.browser.switch_to.frame(0)
    page.find("#last").click()
    assert len(page.texts("#board .queen")) == 4
    page.browser.switch_to.default_content()
