import signal

import pytest

from tests.support import BACKENDS, require_backend

# A shell starts background jobs with Ctrl-C ignored, and the tests that send it would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=BACKENDS)
def each_backend(request):
    """The name of each of our four back ends."""
    return require_backend(request.param)


@pytest.fixture(autouse=True)
def _no_default_backend(monkeypatch):
    monkeypatch.delenv("UNANIM_BACKEND", raising=False)


@pytest.fixture(autouse=True)
def _one_core(monkeypatch):
    """Tests run side by side, so only those that ask for workers get any."""
    monkeypatch.setenv("UNANIM_WORKERS", "1")


@pytest.fixture(scope="session")
def browser():
    from tests.browser import chromium

    with chromium() as opened:
        yield opened


@pytest.fixture
def view(browser, tmp_path):
    """Opens a page, which must raise no error and load nothing else."""
    from tests.browser import Page

    def open_page(content, width=1280):
        (tmp_path / "page.html").write_text(content, encoding="utf-8")
        return Page(browser, tmp_path / "page.html", width)

    yield open_page
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
