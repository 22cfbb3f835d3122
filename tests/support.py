"""Shared by the tests of all folders."""

import os

import pytest

import unanim as cp
from unanim.registry import load_backend

BACKENDS = ["native", "cpsat", "constraint", "minizinc"]


def require_backend(name):
    """Skip the test if the back end is missing; in CI, fail it."""
    try:
        load_backend(name)
    except cp.BackendError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return name
