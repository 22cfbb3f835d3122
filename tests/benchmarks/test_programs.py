import pytest

import unanim as cp
from unanim.benchmarks import peers, programs
from unanim.benchmarks.suite import read_suite

TINY = {
    "facilities": {"sites": 4, "clients": 6},
    "medians": {"towns": 7, "depots": 2},
    "lots": {"items": 2, "weeks": 4},
    "network": {"nodes": 5, "goods": 2},
    "cover": {"elements": 12, "sets": 10},
    "assignment": {"agents": 3, "jobs": 12},
    "commitment": {"units": 4, "hours": 4},
    "conflicts": {"items": 6},
}


@pytest.mark.parametrize("name", programs.FAMILIES)
def test_a_program_and_its_peers_have_the_same_optimum(name):
    (program,) = programs.find(name).instances(TINY[name])
    model = program.build().model
    ours = model.solve("highs")
    assert ours.status == "optimal"
    for peer in ("peer:highs", "peer:cpsat"):
        theirs = peers.run(peer, f"program:{name}", program)
        assert (theirs.status, theirs.objective) == ("optimal", ours.objective)
        assert model.check(theirs.solution)


def test_the_suite_has_every_family():
    models = [family.model for family in read_suite("programs").families]
    assert models == [f"program:{name}" for name in programs.FAMILIES]
    with pytest.raises(cp.ModelError, match="there are facilities, medians"):
        programs.find("program:nonesuch")
