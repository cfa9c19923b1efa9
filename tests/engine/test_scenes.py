"""A drawing is a scene: each object gets its own grid, and nothing drawn is dropped in silence."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import vrsketch
from first_minute import CORNERS, SKETCHES, rectangle, ring
from geometry import EXAMPLES, distance, random_sketch, solid
from vrsketch import Options, Sketch, VRSketchError
from vrsketch.engine import Engine
from vrsketch.geometry.field import FINE_CELL, FineField
from vrsketch.geometry.sketch import densify
from vrsketch.reading.leftovers import with_missed_lines
from vrsketch.reading.objects import MAX_OBJECTS, read_scene
from vrsketch.recent import MOST_FACES, Recent

FILES = Path(__file__).with_name("files")
TABLE = Sketch.from_strokes(SKETCHES["table"])
HANDLE = np.c_[0.4 + 0.3 * np.sin(np.linspace(0, np.pi, 9)), np.zeros(9), np.linspace(0.2, 0.8, 9)]
MUG = Sketch.from_strokes([ring(0.4, 0), ring(0.4, 0.5), ring(0.4, 1), HANDLE])


def placed(sketch, size, foot):
    """The sketch at this size, with the middle of its bottom at `foot`."""
    low, high = sketch.points.min(axis=0), sketch.points.max(axis=0)
    return sketch.moved((sketch.points - [*(low + high)[:2] / 2, low[2]]) * size / (high - low).max() + foot)


def example(name):
    return vrsketch.read_sketch(EXAMPLES / f"{name}.curves")


def split(*sketches):
    return [len(strokes) for strokes in read_scene(Sketch.join(list(sketches))).objects]


def made(sketch, **options):
    objects, notes = Engine(None, "cpu", pytest.fail).objects(sketch, Options(**options), [0])
    return [each.meshes[0] for each in objects], notes


def farthest_line(sketch, mesh):
    """How far from the mesh the worst stroke mostly lies, as a share of the sketch's size."""
    size = np.ptp(sketch.points, axis=0).max()
    even = sketch.resample(size / 200)
    gaps = distance(even.points, mesh) / size
    return max(np.median(gaps[even.owners == stroke]) for stroke in range(len(even)))


def test_a_stray_dot_changes_nothing_and_is_named(command, tmp_path):
    sketch = vrsketch.read_sketch(FILES / "table_with_stray_dot.curves")
    with pytest.warns(UserWarning, match=r"stroke 6, a stray dot at \(9, 7, 0\), was left out"):
        mesh = vrsketch.generate(sketch)
    np.testing.assert_array_equal(mesh.vertices, vrsketch.generate(sketch.take(np.arange(5))).vertices)
    between_the_legs = np.linspace((0, -1, 0.3), (0, 1, 0.3), 100)
    assert distance(between_the_legs, mesh).min() > 0.1
    assert "stray dot" in command("generate", FILES / "table_with_stray_dot.curves", "-o", tmp_path).stderr


def test_far_objects_are_as_if_each_were_alone_and_share_a_file(command, tmp_path):
    sketch = vrsketch.read_sketch(FILES / "two_far_objects.curves")
    alone = [vrsketch.generate(sketch.take(strokes)).vertices for strokes in (np.arange(14), np.arange(14, 19))]
    command("generate", FILES / "two_far_objects.curves", "-o", tmp_path / "both.ply")
    np.testing.assert_allclose(vrsketch.read_mesh(tmp_path / "both.ply").vertices, np.concatenate(alone), atol=1e-4)


def test_crockery_on_a_table_is_as_if_each_were_alone():
    things = [TABLE, placed(example("teapot"), 0.5, (-0.4, 0, 1)), placed(MUG, 0.2, (0.5, 0.1, 1))]
    meshes, notes = made(Sketch.join(things), preview=True)
    assert not notes
    for thing, mesh in zip(things, meshes, strict=True):
        np.testing.assert_array_equal(mesh.vertices, vrsketch.generate(thing, preview=True).vertices)


@pytest.mark.parametrize("preview", [False, True])
def test_short_detached_lines_are_in_the_mesh(preview):
    sketch = vrsketch.read_sketch(FILES / "three_rods.curves")
    assert farthest_line(sketch, vrsketch.generate(sketch, preview=preview)) < 0.02


def test_a_lamp_keeps_its_rays(shared):
    sketch = vrsketch.read_sketch(shared / "sketches/cassie/03-1-1.curves", "y")
    assert farthest_line(sketch, vrsketch.generate(sketch)) < 0.05


def test_a_line_that_the_model_ignores_becomes_a_rod():
    line = Sketch.from_strokes([[(0.1, 0.2, 0.2), (0.4, 0.3, 0.2)]])
    nothing = FineField(np.ones((30, 30, 30), np.float32), np.zeros(3), FINE_CELL)
    rod = with_missed_lines(nothing, densify(line)).pieces().mesh
    assert solid(rod).is_volume and solid(rod).body_count == 1
    np.testing.assert_allclose(solid(rod).bounds, line.points, atol=2 * FINE_CELL)


def test_every_seed_of_three_sticks_is_written(command, tmp_path):
    command("generate", FILES / "three_sticks.curves", "-o", tmp_path, "--variations", 5, "--preview")
    assert len(list(tmp_path.glob("*.ply"))) == 5


def test_a_new_stroke_makes_only_its_own_object_again():
    engine, stages = Engine(None, "cpu", pytest.fail, Recent()), []

    def meshes(mug, **options):
        stages.clear()
        drawing, quick = Sketch.join([TABLE, placed(mug, 1, (4, 0, 0))]), Options(preview=True, **options)
        return [
            each.meshes[0] for each in engine.objects(drawing, quick, [0], lambda stage, _: stages.append(stage))[0]
        ]

    before, after = meshes(MUG.take(np.arange(3))), meshes(MUG)
    assert stages.count("Meshing") == 1 and after[0] is before[0] and after[1] is not before[1]
    meshes(MUG, symmetry="y")
    assert stages.count("Meshing") == 2


def test_the_least_lately_used_shapes_are_forgotten():
    recent, made = Recent(), []
    large = vrsketch.Mesh(np.zeros((3, 3)), np.zeros((MOST_FACES // 2, 3), np.int8))
    for name in "abacab":
        recent.get(TABLE, name, lambda name=name: (made.append(name), ([large], np.arange(0)))[1])
    assert "".join(made) == "abcb"


def test_two_shoes_mirror_as_a_pair():
    left = placed(MUG, 1, (-2, 0, 0))
    (one, other), _ = made(left.with_image(0), symmetry="x", preview=True)
    np.testing.assert_allclose(one.vertices * (-1, 1, 1), other.vertices, atol=1e-9)
    assert np.ptp(one.vertices[:, 0]) < 1.2, "each keeps its one handle"


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_things_of_any_size_are_told_apart(scale):
    street = [placed(Sketch.from_strokes(SKETCHES["box"]), 20, (0, 30, 0)), TABLE, placed(MUG, 0.2, (0.5, 0, 1))]
    street += [placed(example("chair"), 1.7, (2.5, 0, 0))]
    assert split(*(thing.moved(thing.points * scale) for thing in street)) == list(map(len, street))


def test_a_row_of_densely_drawn_things_is_told_apart():
    row = [placed(example("teapot"), 1, (1.2 * n, 0, 0)) for n in range(20)]
    assert split(*row) == list(map(len, row))


def test_one_loosely_drawn_thing_does_not_take_in_its_neighbours():
    loose = Sketch.from_strokes([ring(radius, z) for radius, z in ((0.3, 0), (0.5, 0.4), (0.4, 0.8), (0.2, 1.2))])
    row = [placed(thing, 1, (1.2 * n, 0, 0)) for n, thing in enumerate([TABLE, loose, example("chair"), loose, TABLE])]
    assert split(*row) == list(map(len, row))


@pytest.mark.parametrize("gap", [0.05, 0.15, 0.3])
def test_legs_that_stop_short_stay_with_their_top(gap):
    legs = [[(0.9 * x, 0.5 * y, 1 - gap), (0.9 * x, 0.5 * y, 0)] for x, y in CORNERS]
    assert split(Sketch.from_strokes([rectangle(1, 0.6, 1), *legs])) == [5]


@pytest.mark.parametrize("name", [*SKETCHES, *(path.stem for path in sorted(EXAMPLES.glob("*.curves")))])
def test_one_object_stays_one_however_it_faces(name):
    sketch = Sketch.from_strokes(SKETCHES[name]) if name in SKETCHES else example(name)
    for angle in (0, 0.4, 2):
        assert split(sketch.moved(Rotation.from_euler("z", angle).apply(sketch.points))) == [len(sketch)]


def test_the_benchmarks_shapes_keep_all_their_strokes_and_stay_whole(shared):
    divided = set()
    for path in (shared / "benchmark").glob("*/*.curves"):
        scene = read_scene(vrsketch.read_sketch(path))
        assert not len(scene.dots), path
        if len(scene.objects) > 1:
            divided.add(path.stem)
    # Its tap stands on it as a mug does on a table.
    assert divided <= {"other-bidet"}


@pytest.mark.parametrize("seed", range(30))
def test_each_stroke_is_in_one_object_or_is_a_dot(seed):
    rng = np.random.default_rng(seed)
    things = [placed(random_sketch(seed + n), 10 ** rng.uniform(-3, 1), rng.normal(0, 10, 3)) for n in range(4)]
    sketch = Sketch.join(things)
    scene = read_scene(sketch)
    assert sorted(np.concatenate([*scene.objects, scene.dots])) == list(range(len(sketch)))
    assert all((np.ptp(sketch.strokes[dot], axis=0) < 0.2).all() for dot in scene.dots)


def test_too_many_objects_are_refused():
    with pytest.raises(VRSketchError, match=f"more than {MAX_OBJECTS} separate objects"):
        split(*(placed(TABLE, 1, (5 * n, 0, 0)) for n in range(MAX_OBJECTS + 1)))
