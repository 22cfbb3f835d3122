import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure

from unanim import models
from unanim.models import magic_square, sudoku, tsp
from unanim.routing.maps import layout


def axes_of(instance):
    built = instance.build()
    result = built.model.solve(backend="cpsat")
    return built.plot(result).axes[0], result, built


@pytest.mark.parametrize("name", models.names())
def test_every_problem_has_a_picture(name, tmp_path):
    built = models.find(name).instances()[0].build()
    figure = built.plot(built.model.solve(backend="cpsat"), tmp_path / "picture.svg")
    assert figure.axes[0].has_data() or figure.axes[0].patches or figure.axes[0].texts
    assert "<svg" in (tmp_path / "picture.svg").read_text()


@pytest.mark.parametrize("instance", [sudoku.make(box=2)[0], magic_square.make(3)])
def test_cells_are_written_in_their_places(instance):
    axes, result, built = axes_of(instance)
    (cells,) = built.outputs.values()
    written = {text.get_position()[::-1]: int(text.get_text()) for text in axes.texts}
    assert written == dict(np.ndenumerate(result[cells]))


@pytest.mark.parametrize("cities", [1, 2, 6])
def test_the_drawn_tour_is_as_long_as_the_objective(cities):
    axes, result, _ = axes_of(tsp.make(cities))
    legs = np.hypot(*np.diff(axes.lines[0].get_xydata(), axis=0).T)
    assert np.floor(legs + 0.5).sum() == result.objective


@pytest.mark.parametrize("cities", [1, 2, 30, 500])
def test_a_layout_keeps_distances_in_the_plane(cities):
    distances = tsp.make(cities).distances
    points = layout(distances)
    assert np.abs(np.linalg.norm(points[:, None] - points, axis=2) - distances).max() < 3


def test_the_users_axes_keep_their_figure_and_size():
    figure = Figure(figsize=(3, 2))
    built = magic_square.make().build()
    assert built.plot(built.model.solve(), ax=figure.subplots()) is figure
    assert figure.get_size_inches().tolist() == [3, 2]


def test_a_picture_shows_in_a_notebook_and_can_be_pickled():
    figure = axes_of(tsp.make(4))[0].figure
    assert pickle.loads(pickle.dumps(figure))._repr_png_().startswith(b"\x89PNG")
