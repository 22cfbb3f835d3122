import os

import pytest

from unanim.errors import ModelError
from unanim.files import read_bytes, write_whole


def test_an_existing_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "out.csv"
    write_whole(path, "first", overwrite=False)
    path.chmod(0o600)
    with pytest.raises(ModelError, match="already exists"):
        write_whole(path, "second", overwrite=False)
    assert path.read_text() == "first"
    write_whole(path, "third", overwrite=True)
    assert path.read_text() == "third"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(ModelError, match="No space left"):
        write_whole(path, "new", overwrite=True)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_errors_name_the_place(tmp_path):
    with pytest.raises(ModelError, match=r"no folder .*missing"):
        write_whole(tmp_path / "missing" / "out.csv", "", overwrite=True)
    with pytest.raises(ModelError, match=r"cannot read .*absent\.csv"):
        read_bytes(tmp_path / "absent.csv")
