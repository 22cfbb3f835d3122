"""Loads what a user names as `FILE.py:NAME`."""

from pathlib import Path

from unanim.errors import ModelError


def names_a_file(reference: str) -> bool:
    file, _, name = reference.lower().rpartition(":")
    return file.endswith(".py") or name.endswith(".py")


def defined_in_file(reference: str, what: str) -> object:
    import runpy

    file, _, name = reference.rpartition(":")
    if not file.lower().endswith(".py"):
        raise ModelError(f"name the {what} in {reference} too, as FILE.py:NAME")
    if not Path(file).is_file():
        raise ModelError(f"there is no file {file} for the {what}")
    try:
        names = runpy.run_path(file, run_name="__unanim_user__")
    except Exception as error:
        raise ModelError(f"{file} failed: {type(error).__name__}: {error}") from error
    if name not in names:
        raise ModelError(f"{file} defines no {what} {name!r}")
    return names[name]
