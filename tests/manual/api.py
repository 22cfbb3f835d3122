"""Writes docs/api.md: `python -m tests.manual.api`.

It reads the source, because compiled classes keep no docstrings.
"""

import ast
import inspect
import math
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path

import unanim as cp

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
HEAD = """# API reference

Every name in `unanim`, and the classes that its functions return. `import unanim as cp` is assumed.
`**settings` are [those of solving](solving.md#settings). This page is generated from the source.
"""
# Public to the rest of the package, but not to users.
INTERNAL = {
    "Array": {"axes", "dimension", "filled", "owner", "places", "required_axes", "with_axes"},
    "ChoiceArray": {"axes"},
    "Checker": {"complaint"},
    "Definition": {"is_built_in"},
    "Loads": {"readings"},
    "Calendar": {"periods"},
    "Dated": {"ending", "present_lateness"},
    "Job": {"asked", "is_declared", "latest_end"},
    "Resource": {
        "check",
        "closures",
        "is_closed_by",
        "lose",
        "outages_until",
        "setup_on",
        "tables",
    },
    "Stock": {"constraint"},
    "Rule": {"positions"},
    "Task": {"definitions", "hold", "in_modes", "span", "variables", "work"},
    "Times": {"readings"},
    "Trace": {"board", "names", "problem"},
    "Expr": {"as_constraint", "operands", "recipe"},
}
# Attributes that a constructor sets with no description, and that users need.
UNDESCRIBED = {
    "Expr": {"lower", "upper"},
    "Fleet": {"distance", "used", "visited"},
    "Resource": {"capacity", "name"},
    "Task": {"duration", "end", "job", "kind", "name", "present", "start"},
}
MADE_BY_USERS = {"Backend", "Calendar", "Fleet", "Mode", "Model", "Schedule"}
NOT_FOLLOWED = {"Indexer", "Place", "Row", "SearchAdvice"}


@cache
def tree(module):
    # A compiled module's own `__file__` names a folder that does not exist.
    if hasattr(import_module(module), "__path__"):
        module += ".__init__"
    package, _, name = module.rpartition(".")
    return ast.parse(Path(import_module(package).__path__[0], f"{name}.py").read_bytes())


def definition(thing):
    """Of several definitions, the last is the implementation of the overloads."""
    body = tree(thing.__module__).body
    return [node for node in body if getattr(node, "name", "") == thing.__name__][-1]


def summary(node):
    return " ".join((ast.get_docstring(node) or "").split("\n\n")[0].split())


def returned(body, name):
    """Of overloads, the first is the usual one."""
    return next(node for node in body if getattr(node, "name", "") == name).returns


def plain_default(default, module):
    """A default that is a named constant is shown by its value."""
    if not isinstance(default, ast.Name | ast.Attribute):
        return default
    value = eval(ast.unparse(default), vars(import_module(module)))
    if value == math.inf:
        return default
    return ast.Constant(value if isinstance(value, int | float | tuple) else ...)


def call(name, function, is_method, module):
    arguments = ast.parse(f"def _({ast.unparse(function.args)}): ...").body[0].args
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    for defaults in (arguments.defaults, arguments.kw_defaults):
        defaults[:] = [plain_default(default, module) for default in defaults]
    if is_method and (positional := arguments.posonlyargs or arguments.args):
        del positional[0]
    return f"{name}({ast.unparse(arguments)})"


def result(annotation):
    text = ast.unparse(annotation).strip("'") if annotation else ""
    return "" if text in ("", "None", "Any", "NoReturn") else f"`{text}`"


def decorated(function, *names):
    return any(ast.unparse(each) in names for each in function.decorator_list)


def attribute_name(node):
    target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
    return getattr(target, "attr", None) or getattr(target, "id", "_")


def attributes(body, only_described, listed=()):
    """Rows for assignments, each described by the string that follows it."""
    for node, following in zip(body, [*body[1:], None], strict=True):
        if isinstance(node, ast.AnnAssign | ast.Assign):
            is_text = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            text = " ".join(str(following.value.value).split()) if is_text else ""
            annotation = getattr(node, "annotation", None)
            if text or (annotation and not only_described) or attribute_name(node) in listed:
                yield attribute_name(node), (attribute_name(node), annotation, text)


def members(cls):
    """By name: how it is written, its type, and its meaning. Documented bases are left out."""
    found = {}
    for base in reversed(cls.__mro__):
        is_listed = base is not cls and base.__name__ in cp.__all__
        if is_listed or not base.__module__.startswith("unanim"):
            continue
        body = definition(base).body
        own = dict(attributes(body, only_described=False))
        for node in body:
            if isinstance(node, ast.FunctionDef):
                if node.name == "__init__":
                    own |= attributes(node.body, True, UNDESCRIBED.get(base.__name__, ()))
                is_read = decorated(node, "property", "cached_property")
                is_method = not decorated(node, "staticmethod")
                written = (
                    node.name if is_read else call(node.name, node, is_method, base.__module__)
                )
                own[node.name] = written, returned(body, node.name), summary(node)
        found |= {name: (*row, base.__module__) for name, row in own.items()}
    hidden = {name for base in cls.__mro__ for name in INTERNAL.get(base.__name__, ())}
    return {name: row for name, row in found.items() if name[0] != "_" and name not in hidden}


def classes_in(annotation, module):
    """Our own classes that an annotation names, though perhaps imported only for type checking."""
    homes = {
        alias.asname or alias.name: node.module
        for node in ast.walk(tree(module))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    for node in ast.walk(annotation) if annotation else ():
        if isinstance(node, ast.Name) and (home := homes.get(node.id, module)).startswith("unanim"):
            found = getattr(import_module(home), node.id, None)
            if inspect.isclass(found) and found.__name__ not in NOT_FOLLOWED:
                yield found


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    escaped = [[cell.replace("|", r"\|") for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def function_row(name, thing):
    if isinstance(thing, cp.GlobalConstraint | cp.GlobalFunction):
        owner = next(base for base in type(thing).__mro__ if "__call__" in vars(base))
        node = [n for n in definition(owner).body if getattr(n, "name", "") == "__call__"][-1]
        kind = "`BoolExpr`" if isinstance(thing, cp.GlobalConstraint) else "`Expr`"
        return [
            f"`{call(name, node, True, owner.__module__)}`",
            kind,
            summary(definition(type(thing))),
        ]
    node = definition(thing)
    return [
        f"`{call(name, node, False, thing.__module__)}`",
        result(returned(tree(thing.__module__).body, node.name)),
        summary(node),
    ]


def class_section(cls):
    node = definition(cls)
    title = f"cp.{cls.__name__}" if cls.__name__ in cp.__all__ else cls.__name__
    bases = [f"`{base.__name__}`" for base in cls.__bases__ if base.__name__ in cp.__all__]
    parts = [f"### {title}", " ".join([summary(node), *(f"It is a kind of {b}." for b in bases)])]
    cells = [[f"`{use}`", result(gives), text] for use, gives, text, _ in members(cls).values()]
    rows = [row for row in cells if row[2]]
    plain = ", ".join(row[0] for row in cells if not row[2])
    if cls.__name__ in MADE_BY_USERS:
        own = [base for base in cls.__mro__ if base.__module__.startswith("unanim")]
        makers = [
            call(title, maker, True, base.__module__)
            for base in own
            for maker in definition(base).body
            if getattr(maker, "name", "") == "__init__"
        ]
        rows[:0] = [[f"`{maker}`", "", "A new one."] for maker in makers[:1]]
    if issubclass(cls, Enum):
        parts.append(", ".join(f"`{member.value}`" for member in cls))
    elif rows:
        parts.append(table(["Member", "Gives", "Meaning"], rows))
    if plain:
        parts.append(f"It {'also has' if rows else 'has'} {plain}.")
    return "\n\n".join(filter(None, parts))


def page():
    public = {name: getattr(cp, name) for name in cp.__all__}
    classes = [cp.Model, cp.Result, *(each for each in public.values() if inspect.isclass(each))]
    functions = {name: each for name, each in public.items() if not inspect.isclass(each)}
    for function in filter(inspect.isfunction, functions.values()):
        classes += classes_in(definition(function).returns, function.__module__)
    classes = list(dict.fromkeys(classes))
    for cls in classes[:]:
        for _, returns, _, module in members(cls).values():
            classes += [each for each in classes_in(returns, module) if each not in classes]
    errors = [cls for cls in classes if issubclass(cls, Exception)]
    parts = [
        HEAD.rstrip(),
        "## Functions",
        table(["Call", "Gives", "Meaning"], [function_row(*each) for each in functions.items()]),
        "## Classes",
        *(class_section(cls) for cls in classes if cls not in errors),
        "## Errors",
        table(
            ["Error", "Meaning"],
            [[f"`cp.{cls.__name__}`", summary(definition(cls))] for cls in errors],
        ),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
