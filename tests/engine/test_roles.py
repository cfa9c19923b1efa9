import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from geometry import EXAMPLES, distance, solid
from role_drawings import CAR, CHAIR, HORSE, MUG, SWORD, VASE, arc, by_hand, loop, stroke
from vrsketch import Options, Sketch, VRSketchError, generate, generate_variations, read_mesh, read_sketch, write_sketch
from vrsketch.geometry.booleans import to_solid
from vrsketch.geometry.edges import with_edges
from vrsketch.geometry.sketch import ROLES
from vrsketch.pipeline import make_objects, one_mesh_a_seed
from vrsketch.rules.finish.crossings import crossing_pairs

SQUARE = loop((0, 0), (1, 0), (1, 1), (0, 1))
BLOCK = stroke("extrude", "front", SQUARE, thicknesses=0.5)


def objects(*sketches, **options):
    """With no model at hand, which shows that none is needed."""
    return make_objects(None, Sketch.join(list(sketches)), Options(**options), [0])


def made(*sketches, **options):
    (mesh,) = one_mesh_a_seed(objects(*sketches, **options)[0])
    assert solid(mesh).is_watertight and solid(mesh).is_winding_consistent and solid(mesh).volume > 0
    return mesh


def sections(mesh, height):
    """The corners of the box of each piece of a level slice."""
    return [np.reshape(piece.bounds(), (2, 2)) for piece in to_solid(mesh).slice(height).decompose()]


def holds(mesh, *points):
    return [bool(turns) for turns in to_solid(mesh).winding_number(np.array(points, float))]


@pytest.mark.parametrize("seed", range(2))
def test_five_objects_from_a_few_wavering_strokes(seed):
    mug = made(by_hand(MUG, seed), hollow=True)
    assert solid(mug).euler_number == 0 and np.ptp(sections(mug, 0.95)[0], axis=0) == pytest.approx(0.83, abs=0.03)
    assert not to_solid(mug).ray_cast((0.3, 0, 2), (0.3, 0, 0.1)) and holds(mug, (0, 0, 0.025)) == [True]
    chair, horse, car, sword = (made(by_hand(sketch, seed)) for sketch in (CHAIR, HORSE, CAR, SWORD))
    assert [len(sections(mesh, 0.15)) for mesh in (chair, horse, car)] == [4, 4, 4]
    assert not any(crossing_pairs(m.vertices.T.copy(), m.faces.T.copy()).size for m in (mug, horse, sword))
    assert [solid(mesh).body_count for mesh in (mug, chair, horse, car, sword)] == [1] * 5
    blade, grip = (np.ptp(sections(sword, height)[0], axis=0) for height in (0.5, 0.1))
    assert blade[0] > 4 * blade[1] and grip[0] == pytest.approx(grip[1], rel=0.02)
    assert to_solid(sword).slice(0.5).area() == pytest.approx(blade.prod() / 2, rel=0.1)


@pytest.mark.parametrize(
    ("sketch", "volume"),
    [
        (BLOCK, 0.5),
        (stroke("extrude", "top", SQUARE, thicknesses=1, bevels=1), 1 / 3),
        (stroke("extrude", "side", [(0, 0), (1, 0)], thicknesses=2), 0.14),
        (stroke("inflate", "side", arc(3, 1, 1)), 4 / 3 * np.pi),
        (stroke("inflate", "top", arc(0, 0, 1), thicknesses=1), 2 / 3 * np.pi),
        (stroke("tube", "front", [(0, 0), (3, 4)], thicknesses=1), np.pi * (5 / 4 + 1 / 6)),
        (stroke("tube", "top", arc(0, 0, 1), thicknesses=0.2), 2 * np.pi**2 * 0.01),
        (stroke("tube", "top", [(0, 0), (2, 0), (2, 1), (1, 1), (1, -1)], thicknesses=0.05), np.pi * 6 * 0.025**2),
    ],
)
def test_solids_have_their_exact_volume(sketch, volume):
    assert solid(made(sketch)).volume == pytest.approx(volume, rel=0.025)


@pytest.mark.parametrize(
    ("profile", "low", "high"),
    [
        ([(1, 0), (1, 3)], (-1, -1, 0), (1, 1, 3)),
        ([(-1, 0), (-1, 3)], (-1, -1, 0), (1, 1, 3)),
        ([(0, 0), (1, 0), (1, 3)], (-1, -1, 0), (1, 1, 3)),
        ([(9, 3), (9, 0), (8, 0)], (7, -1, 0), (9, 1, 3)),
        ([(2, 0), (3, 0), (3, 3), (2, 3)], (1, -1, 0), (3, 1, 3)),
        ([(0, 0), (0, 1), (4, 1), (4, 0)], (0, -1, -1), (4, 1, 1)),
        ([(4, 3), (4, 0), (6, 0), (6, 3)], (4, -1, 0), (6, 1, 3)),
        (loop((4, 3), (4, 0), (6, 0), (6, 3)), (4, -1, 0), (6, 1, 3)),
        (loop((0, 3), (0, 0), (1, 0), (1, 3)), (-1, -1, 0), (1, 1, 3)),
        (arc(5, 0, 1), (4, -1, -1), (6, 1, 1)),
    ],
)
def test_a_profile_turns_about_the_axis_that_was_meant(profile, low, high):
    mesh = made(by_hand(stroke("revolve", "front", profile)))
    np.testing.assert_allclose(solid(mesh).bounds, [low, high], atol=0.1)
    assert solid(mesh).euler_number == 2


def test_a_joint_has_a_fillet_and_the_rest_stays_exact():
    mesh = made(BLOCK, stroke("tube", "front", [(0.5, 0.9), (0.5, 2)], thicknesses=0.2))
    assert holds(mesh, (0.605, 0, 1.005), (0.65, 0, 1.005), (0.605, 0, 1.05)) == [True, False, False]
    assert distance(BLOCK.points + (0, 0.25, 0), mesh).max() < 1e-9
    flush = made(BLOCK, BLOCK.moved(BLOCK.points + (0.5, 0, 0)))
    assert solid(flush).volume == pytest.approx(0.75)


def test_a_chamfer_is_shaded_sharp_and_a_tube_smooth():
    slab = with_edges(made(stroke("extrude", "top", SQUARE, thicknesses=0.4, bevels=0.3)))
    ends = slab.vertices[slab.edges[slab.sharp]]
    on_top = ends[(ends[..., 2] > 0.199).all(axis=1)]
    assert np.linalg.norm(on_top[:, 0] - on_top[:, 1], axis=1).sum() == pytest.approx(4 * 0.7, rel=0.05)
    assert not with_edges(made(stroke("tube", "front", [(0, 0), (0, 1)]))).sharp.any()


def test_cuts():
    hole = stroke("cut", "front", arc(0.5, 0.5, 0.2))
    assert solid(made(hole, BLOCK)).volume == pytest.approx(0.5 * (1 - np.pi * 0.04), rel=0.002)
    dents = made(BLOCK, replace(hole, thicknesses=np.array([0.2]), spreads=np.array([0.5])))
    assert holds(dents, (0.5, -0.2, 0.5), (0.5, 0, 0.5), (0.5, 0.2, 0.5)) == [False, True, False]
    line = stroke("cut", "front", [(0.5, -0.1), (0.5, 1.1)])
    assert solid(made(BLOCK, line)).body_count == 2
    groove = made(BLOCK, line.moved(line.points + (0, 0.25, 0)))
    assert holds(groove, (0.5, 0.24, 0.5), (0.5, 0.2, 0.5)) == [False, True]
    behind = BLOCK.moved(BLOCK.points + (0, 3, 0))
    assert [one.strokes.tolist() for one in objects(BLOCK, behind, hole)[0]] == [[0, 2], [1]]
    with pytest.raises(VRSketchError, match="leave nothing"):
        made(BLOCK, stroke("cut", "front", arc(0.5, 0.5, 2)))


def test_hollow_keeps_its_wall():
    assert solid(made(BLOCK, hollow=0.1)).volume == pytest.approx(0.5 - 0.8 * 0.3 * 0.9, rel=1e-3)
    for role in ("revolve", "inflate"):
        ball = made(stroke(role, "front", arc(0, 0, 1)), hollow=0.1)
        assert solid(ball).body_count == 2 and solid(ball).volume == pytest.approx(4 / 3 * np.pi * 0.271, rel=0.1)
    pipe = made(stroke("tube", "front", [(0, 0), (0, 1)], thicknesses=0.2), hollow=0.02)
    assert solid(pipe).euler_number == 0
    assert not to_solid(made(by_hand(VASE), hollow=True)).ray_cast((0, 0, 2), (0, 0, 0.1))


def test_symmetry_mirrors_limbs_about_the_body():
    legs = replace(HORSE.take(np.array([1, 2])), spreads=None)
    mesh = made(HORSE.take(np.array([0])), legs.moved(legs.points + (0.15, 0, 0)), symmetry="x")
    assert len(sections(mesh, 0.15)) == 4 and distance(mesh.vertices * (-1, 1, 1), mesh).max() < 0.005


@pytest.mark.parametrize(("scale", "shift"), [(1e-5, 0), (1e4, 0), (1, 1e6)])
def test_units_and_position_do_not_matter(scale, shift):
    for sketch in (MUG, CAR):
        sliders = {name: v * scale for name, v in sketch.per_stroke.items() if name in ("thicknesses", "spreads")}
        moved = replace(sketch, pivots=np.zeros((len(sketch), 3)), **sliders).placed(lambda at: at * scale + shift)
        (mesh,) = one_mesh_a_seed(objects(moved)[0])
        back = replace(mesh, vertices=(mesh.vertices - shift) / scale)
        assert solid(back).volume == pytest.approx(solid(made(sketch)).volume, rel=1e-3)


@pytest.mark.parametrize("options", [{"faces": 600}, {"faces": 2000, "quads": True, "symmetry": "x"}])
def test_budgets_apply_to_the_whole(options):
    mesh = made(CHAIR, **options)
    assert len(mesh.polygons) <= options["faces"] and len(sections(mesh, 0.15)) == 4
    assert solid(mesh).volume == pytest.approx(solid(made(CHAIR)).volume, rel=0.05)


def test_roles_join_the_models_shape():
    dog = read_sketch(EXAMPLES / "dog.curves")
    plain = generate(dog)
    middle = solid(plain).center_mass
    mast = replace(Sketch.from_strokes([[middle, middle + (0, 0, 1)]]), roles=np.array(["tube"]))
    masted = generate_variations(Sketch.join([mast, dog]), [0, 1])
    assert solid(masted[0]).body_count == 1 and solid(masted[0]).volume != solid(masted[1]).volume
    assert all(holds(mesh, middle + (0, 0, 0.9)) == [True] for mesh in masted)
    assert distance(plain.vertices[np.abs(plain.vertices[:, 1] - middle[1]) > 0.2], masted[0]).max() < 1e-3
    assert 0.1 < solid(generate(dog, hollow=0.02)).volume / solid(plain).volume < 0.7


def test_strokes_that_make_nothing_are_named():
    line, hole = stroke("inflate", "front", [(0, 0), (1, 1)]), stroke("cut", "front", arc(9, 9, 1))
    assert objects(BLOCK, line)[1] == ["stroke 2 encloses nothing to inflate, and was left out"]
    assert objects(BLOCK, hole)[1] == ["stroke 2 meets nothing to cut, and was left out"]
    with pytest.raises(VRSketchError, match="make nothing"):
        made(line, hole)
    with pytest.raises(VRSketchError, match="limit is 500"):
        made(*[BLOCK] * 501)


@pytest.mark.parametrize("seed", range(8))
def test_any_scribble_gives_a_closed_mesh_or_a_message(seed):
    rng = np.random.default_rng(seed)
    walks = [np.cumsum(rng.normal(size=(n, 3)), axis=0) * (1, rng.integers(2), 1) for n in rng.integers(1, 14, 3)]
    sketch = Sketch.from_strokes(np.vstack([walk, walk[: rng.integers(2)]]) for walk in walks)
    sliders = {name: rng.random(3) * rng.integers(2, size=3) for name in ("thicknesses", "spreads", "bevels")}
    sketch = replace(sketch, roles=rng.choice(list(ROLES)[1:], 3), **sliders)
    try:
        made(sketch, hollow=[None, None, 0.0][seed % 3], symmetry=[None, None, None, "x"][seed % 4])
    except VRSketchError as error:
        assert "nothing" in str(error)


def test_the_command_line_reads_roles(command, tmp_path):
    mug = replace(MUG, pivots=np.zeros((2, 3))).placed(lambda points: points + (1, 2, 3))
    write_sketch(mug, tmp_path / "mug.json", up="y")
    command("generate", tmp_path / "mug.json", "-o", tmp_path / "mug.stl", "--wall", 0.05, "--up", "y")
    assert trimesh.load(tmp_path / "mug.stl").is_watertight
    assert distance(read_mesh(tmp_path / "mug.stl", "y").vertices, made(mug, hollow=0.05)).max() < 1e-4


def test_a_role_may_be_spelt_as_in_blender(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"points": [[1, 1, 1]], "role": "Tube"}]))
    assert read_sketch(tmp_path / "a.json").roles.tolist() == ["tube"]


def test_stored_roles_open():
    sketch = read_sketch(Path(__file__).parents[1] / "stored/sketch-2-roles.json")
    assert {name: values.tolist() for name, values in sketch.per_stroke.items()} == {
        "roles": ["extrude", ""],
        "thicknesses": [0.5, 0],
        "spreads": [2, 0],
        "bevels": [0.25, 0],
        "pivots": [[1, 2, 3], [0, 0, 0]],
    }


@pytest.mark.parametrize(
    "given", [{"role": "bend"}, {"thickness": -1}, {"spread": "wide"}, {"bevel": 2}, {"pivot": [1]}, {"spread": None}]
)
def test_bad_roles_name_their_stroke(given, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([[[0, 0, 0]], {"points": [[1, 1, 1]], **given}]))
    with pytest.raises(VRSketchError, match="stroke 2"):
        read_sketch(tmp_path / "a.json")
