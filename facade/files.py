"""Reads and writes users' files, with errors that name the file."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from unanim.errors import ModelError


def check_writable(path: str | Path, *, overwrite: bool) -> None:
    """Raise now what `write_whole` would raise later, before any long work is done."""
    path = Path(path)
    if path.is_dir():
        raise ModelError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise ModelError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_file() and not overwrite:
        raise ModelError(
            f"{path} already exists; choose another name, or replace it with overwrite=True "
            "(--overwrite on the command line)"
        )
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ModelError(f"cannot write {path}: permission denied")


def write_whole(path: str | Path, text: str | bytes, *, overwrite: bool) -> None:
    """Write bytes or UTF-8 text so that the file is either complete or left as it was."""
    check_writable(path, overwrite=overwrite)
    content = text.encode("utf-8", "backslashreplace") if isinstance(text, str) else text
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or pipe, such as /dev/stdout, must not be replaced.
            Path(path).write_bytes(content)
        else:
            _replace(Path(path).resolve(), content)
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror}") from error


def read_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error


def read_text(path: str | Path) -> str:
    return decoded(read_bytes(path), path).removeprefix("\ufeff")


def decoded(content: bytes, source: object) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        near = content[max(error.start - 20, 0) : error.end + 20]
        raise ModelError(
            f"{source} is not UTF-8, at line {line} near {str(near)[1:]}; save the text as UTF-8"
        ) from None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The `object_pairs_hook` for users' JSON, in which a repeated key would hide a value."""
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.80} is given twice")
    return found


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".unanim-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
