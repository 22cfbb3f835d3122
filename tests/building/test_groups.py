"""What the build assumes of the compiled modules."""

import ast
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def compile_groups():
    """The group of each compiled file."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    groups = {}
    for group, patterns in settings["tool"]["unanim"]["compile"].items():
        for pattern in patterns:
            paths = list((ROOT if pattern.startswith("native/") else ROOT / "facade").glob(pattern))
            assert paths, f"{pattern} names no file"
            for path in paths:
                groups.setdefault(path, group)
    return groups


def base_classes(path):
    """The file and name of each class that one in this file derives from."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    origins = {
        alias.asname or alias.name: (node.module, alias.name)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("unanim.")
        for alias in node.names
    }
    for node in ast.walk(tree):
        for base in node.bases if isinstance(node, ast.ClassDef) else []:
            if (origin := origins.get(ast.unparse(base))) is not None:
                parts = origin[0].split(".")[1:]
                folder = ROOT if parts[0] == "native" else ROOT / "facade"
                yield folder.joinpath(*parts).with_suffix(".py"), origin[1]


def allows_subclasses(path, name):
    body = ast.parse(path.read_text(encoding="utf-8")).body
    (node,) = [node for node in body if isinstance(node, ast.ClassDef) and node.name == name]
    return any("allow_interpreted_subclasses" in ast.unparse(each) for each in node.decorator_list)


def test_a_class_says_so_if_it_has_subclasses_in_another_group():
    groups = compile_groups()
    crossings = {
        (base_path, name)
        for path, group in groups.items()
        for base_path, name in base_classes(path)
        if groups.get(base_path, group) != group
    }
    assert crossings
    assert [crossing for crossing in crossings if not allows_subclasses(*crossing)] == []
