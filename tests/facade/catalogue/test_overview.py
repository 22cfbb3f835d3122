from tests.facade.catalogue.overview import GENERATED, PAGE, fresh_page
from tests.support import BACKENDS, require_backend


def test_the_table_of_constraints_is_up_to_date():
    for name in BACKENDS:
        require_backend(name)
    page = PAGE.read_text(encoding="utf-8")
    assert GENERATED.search(page)
    assert page == fresh_page(), "run `python -m tests.facade.catalogue.overview`"
