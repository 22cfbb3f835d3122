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
