"""Brings a CP-SAT model between its forms.

OR-Tools' own wrapper of a proto is what it validates and solves, but a protobuf message is ten
times as quick to read from Python.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model_helper

from unanim.errors import ModelError
from unanim.files import read_bytes

_OPEN_FILES = "/proc/self/fd"
_HAS_MEMORY_FILES = hasattr(os, "memfd_create") and Path(_OPEN_FILES).is_dir()


def is_cpsat_model(model: object) -> bool:
    forms = (cp_model_helper.CpBaseModel, cp_model_helper.CpModelProto, cp_model_pb2.CpModelProto)
    return isinstance(model, forms)


def valid_message(model: Any) -> Any:
    """The message of a `CpModel` or of either kind of proto, if CP-SAT would solve it."""
    if not is_cpsat_model(model):
        raise ModelError(f"from_ortools takes a CpModel, its proto or a path, not {model!r:.80}")
    is_message = isinstance(model, cp_model_pb2.CpModelProto)
    proto = _wrapped(str(model)) if is_message else getattr(model, "model_proto", model)
    if complaint := cp_model_helper.CpSatHelper.validate_model(proto):
        raise ModelError(f"CP-SAT calls this model invalid: {' '.join(complaint.split())[:300]}")
    return model if is_message else _message(proto)


def read_proto(path: Path) -> Any:
    """A saved model. As in OR-Tools, it is text if its name ends in `txt`, and otherwise binary."""
    content = read_bytes(path)
    try:
        if path.name.lower().endswith(("txt", ".txtpb", ".textproto")):
            proto = _wrapped(content.decode("utf-8-sig"))
        else:
            proto = _parsed(content)
    except UnicodeDecodeError:
        raise ModelError(f"{path} is not UTF-8 text; a binary model's name ends in .pb") from None
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    if not len(proto.variables):
        raise ModelError(f"{path} is no CP-SAT model: it has no variables")
    return proto


def _wrapped(text: str) -> Any:
    """OR-Tools' own proto, from the text format."""
    proto = cp_model_helper.CpModelProto()
    if not proto.parse_text_format(text):
        from google.protobuf import text_format

        # The quick parser gives no reason.
        try:
            text_format.Parse(text, cp_model_pb2.CpModelProto())
        except text_format.ParseError as error:
            raise ModelError(f"this is no CP-SAT model: line {error!s:.200}") from None
        raise ModelError("this is no CP-SAT model")
    return proto


def _parsed(data: bytes) -> Any:
    """The message, from the binary format."""
    try:
        message = cp_model_pb2.CpModelProto.FromString(data)
    except DecodeError:
        raise ModelError("this is no CP-SAT model in binary form, or it is cut off") from None
    size = message.ByteSize()
    message.DiscardUnknownFields()
    if message.ByteSize() != size:
        raise ModelError("this has fields that the installed OR-Tools does not know")
    return message


def _message(proto: Any) -> Any:
    """The wrapper gives its bytes only to a file."""
    with _scratch_file() as path:
        if not cp_model_helper.CpSatHelper.write_model_to_file(proto, path):
            raise ModelError(f"OR-Tools could not write the model to the temporary file {path}")
        return cp_model_pb2.CpModelProto.FromString(Path(path).read_bytes())


@contextmanager
def _scratch_file() -> Iterator[str]:
    """In memory where the system allows, as a disk takes longer than converting a small model."""
    if _HAS_MEMORY_FILES:
        descriptor = os.memfd_create("model")
        try:
            yield f"{_OPEN_FILES}/{descriptor}"
        finally:
            os.close(descriptor)
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield str(Path(folder, "model.pb"))
