"""The viewer, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, ChromeService, Keys

import unanim as cp
from tests.facade.teaching.cases import EASY_SUDOKU, australia, queens
from unanim.models import sudoku


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is missing")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # Containers lack what Chromium's sandbox needs, and the only pages are our own.
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,860"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, ChromeService(driver)) as opened:
        yield opened


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def domains(self):
        return self.browser.execute_script(
            "return [...document.querySelectorAll('#domains tr')].map("
            "(row) => [...row.querySelectorAll('.left')].map((chip) => chip.textContent))"
        )


@pytest.fixture
def view(browser, tmp_path):
    def open_page(content):
        (tmp_path / "page.html").write_text(content, encoding="utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        return Page(browser)

    yield open_page
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_each_step_shows_its_domains_forward_and_back(view):
    m, q = queens(4)
    trace = m.trace(inference="forward", on_failure="learn")
    page = view(trace.to_html())
    numbers = range(len(trace.steps))
    for key, order in ((Keys.ARROW_RIGHT, numbers), (Keys.ARROW_LEFT, reversed(numbers))):
        for number in order:
            assert page.domains() == [list(map(str, own)) for own in trace.domains(number)[q]]
            page.press(key)


def test_buttons_keys_and_the_tree_move_between_steps(view):
    page = view(queens(4)[0].trace(inference="forward", all_solutions=True).to_html())
    assert not page.find("#back").is_enabled()
    page.find("#forward").click()
    assert page.find("#heading").text == "Step 1: Try q[0] = 0"
    assert page.texts("#domains .now") == list("010203")
    assert "q[3] loses 3 q[0] != q[3] - 3 (diagonals" in " ".join(page.find("#events").text.split())
    ActionChains(page.browser).move_to_element(page.find("#domains .now")).perform()
    assert page.find("#why").text.startswith("q[1] lost 0 at step 1: q[0] != q[1]")
    page.find("#solution").click()
    assert page.domains() == [["1"], ["3"], ["0"], ["2"]] and len(page.texts("#board .queen")) == 4
    page.press(Keys.ARROW_UP)
    assert page.find("#heading").text == "Step 7: Try q[2] = 0"
    page.find('#tree .step[data-step="2"]').click()
    assert page.find("#events .failure").text.startswith("Fails: ")
    page.press(Keys.END)
    assert page.find("#position").text == "step 16 of 16" and not page.texts("#tree .future")
    page.find("#first").click()
    assert page.find("#heading").text == "Step 0: Start"


def test_a_sudoku_has_a_grid(view):
    built = sudoku.make(EASY_SUDOKU)[0].build()
    page = view(built.model.trace().to_html())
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


def test_a_short_recording_says_so(view):
    page = view(queens(8)[0].trace(limit=5).to_html())
    assert "Recording stopped after 5 steps" in page.find("#warnings").text


def test_names_stay_text_and_large_numbers_exact(view):
    name = '</script><img src=x onerror="document.title=1"> $title <!--'
    m = cp.Model()
    x, y = m.choice_var([name, "b"], name), m.int_var(2**60, 2**60 + 10**6, "y")
    m.add(cp.implies(x == name, y > 2**60 + 2), name=name)
    page = view(m.trace(title=name).to_html())
    page.press(Keys.END)
    assert page.browser.title == name and not page.texts("img")
    assert page.domains() == [[name], [str(2**60 + 3)]]


def test_it_works_in_a_notebooks_frame(view):
    page = view("<!DOCTYPE html><meta charset=utf-8>" + queens(4)[0].trace()._repr_html_())
    page.browser.switch_to.frame(0)
    page.find("#last").click()
    assert len(page.texts("#board .queen")) == 4
    page.browser.switch_to.default_content()
