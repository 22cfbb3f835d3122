import inspect
import re

import unanim as cp
from tests.manual.api import INTERNAL, PAGE, page


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `python -m tests.manual.api`"


def test_it_has_every_public_name_and_method():
    text = page()
    for name in cp.__all__:
        assert re.search(rf"`{name}\(|cp\.{name}\b", text), name
    for cls in (cp.Model, cp.Result, cp.Comparison, cp.Backend):
        section = text.split(f"### cp.{cls.__name__}\n")[1].split("\n#")[0]
        for name, _ in inspect.getmembers(cls):
            if name[0] != "_" and name not in INTERNAL.get(cls.__name__, ()):
                assert re.search(rf"`{name}[(`]", section), f"{cls.__name__}.{name}"
