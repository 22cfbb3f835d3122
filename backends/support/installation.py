"""What the adapters of solvers that pip installs check when they are made."""

from importlib import import_module

from unanim.errors import BackendError


def require_solver(backend: str, variant: str, module: str, solver: str, command: str) -> None:
    """`module` is the one of ours that imports the solver, and `command` installs that."""
    if variant:
        raise BackendError(f"the {backend} back end has no variant {variant!r}")
    try:
        import_module(f"unanim.backends.{module}")
    except ImportError as error:
        raise BackendError(
            f"the {backend} back end cannot load {solver} ({error}); install it with {command}"
        ) from error
