import shutil
import subprocess
import sys
import tarfile
import tomllib
from email import message_from_bytes
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = "from setuptools import build_meta; build_meta.build_sdist('dist')"


def test_the_source_archive_holds_all_that_a_build_needs(tmp_path):
    copy = tmp_path / "copy"
    leftovers = shutil.ignore_patterns(
        ".git", ".venv*", ".*_cache", "build", "dist", "*.egg-info", "__pycache__"
    )
    shutil.copytree(ROOT, copy, ignore=leftovers)
    project = tomllib.loads((copy / "pyproject.toml").read_text(encoding="utf-8"))
    folders = [*project["tool"]["setuptools"]["package-dir"].values(), "building"]
    sources = [path for folder in folders for path in (copy / folder).rglob("*") if path.is_file()]
    needed = {path.relative_to(copy).as_posix() for path in sources}

    subprocess.run([sys.executable, "-c", BUILD], cwd=copy, check=True, capture_output=True)
    (path,) = (copy / "dist").iterdir()
    with tarfile.open(path) as archive:
        members = {member.name.partition("/")[2]: member for member in archive}
        metadata = message_from_bytes(archive.extractfile(members["PKG-INFO"]).read())
    assert not {*needed, "setup.py", "pyproject.toml", "README.md", "LICENSE"} - set(members)
    assert metadata["License-Expression"] == "MIT"
