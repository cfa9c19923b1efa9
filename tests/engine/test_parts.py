import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import vrsketch
from furniture import box, chair, heap, mismatch, table
from geometry import EXAMPLES, distance, ours, solid
from role_drawings import CAR
from vrsketch import Mesh, VRSketchError
from vrsketch.assembly import parse
from vrsketch.assembly.boxes import Boxes
from vrsketch.assembly.decompose.connect import joined
from vrsketch.assembly.edit.binding import Binding
from vrsketch.assembly.edit.resizer import Resizer
from vrsketch.assembly.extract.builder import extract_parts
from vrsketch.assembly.extract.checks import bodies, is_stable
from vrsketch.assembly.extract.tree import Group
from vrsketch.assembly.files import read_parts, write_parts
from vrsketch.assembly.jacobian import boxes_of
from vrsketch.assembly.language.text import with_numbers_of
from vrsketch.assembly.names import part_names
from vrsketch.assembly.pieces import split_mesh
from vrsketch.formats.conventions import Y_UP
from vrsketch.geometry.booleans import to_whole_solid

STORED = Path(__file__).parents[1] / "stored"


def parts_of(boxes):
    return extract_parts(Group.flat(boxes))[0]


@pytest.mark.parametrize(("degrees", "scale", "shift"), [(0, 1, 0), (30, 1e3, 0), (-80, 1e-3, 5)])
def test_a_table_of_any_size_and_heading_gives_its_five_boxes(degrees, scale, shift):
    boxes = table().transformed(Rotation.from_euler("z", degrees, degrees=True).as_matrix() * scale, shift)
    parts = vrsketch.find_parts(boxes.mesh())
    assert len(parts.boxes()) == 5 and mismatch(parts.boxes(), boxes) < 0.04 * scale
    assert parts.text.count("reflect") + parts.text.count("translate") == 2


def test_a_leaning_back_is_one_leaning_box():
    back = box((0, 0.6, 1.55), (1, 0.08, 1.05), (-0.3, 0, 0))
    made = vrsketch.find_parts(Boxes.join([table(1, 1), back]).mesh()).boxes()
    assert len(made) == 6 and mismatch(made[made.centres[:, 2].argmax()], back) < 0.08


@pytest.mark.parametrize("name", ["chair", "table"])
def test_sketches_give_parts_that_hold_together_and_stand(name, command, tmp_path):
    command("parts", EXAMPLES / f"{name}.curves", "-o", tmp_path)
    parts, sketch = read_parts(tmp_path / f"{name}.txt"), vrsketch.read_sketch(EXAMPLES / f"{name}.curves")
    boxes = boxes_of(parts.program)
    assert 5 <= len(boxes) <= 16 and len(bodies(boxes)) == 1 and is_stable(boxes) and "reflect" in parts.text
    assert np.linalg.norm(np.ptp(boxes.bounds, axis=0)) == pytest.approx(2, abs=0.1)
    assert np.abs(boxes.bounds.mean(axis=0)).max() < 0.03
    assert np.quantile(distance(sketch.points, parts.boxes().mesh()), 0.9) < 0.03 * np.ptp(sketch.points, axis=0).max()


@pytest.mark.parametrize(
    "mesh",
    [
        ours(trimesh.creation.icosphere(2)),
        Mesh(np.array([(0.0, 0, 0), (1, 0, 0), (0, 1, 0)]), np.array([(0, 1, 2)])),
        *(heap(seed).mesh() for seed in range(3)),
    ],
)
def test_any_mesh_gives_connected_parts_in_its_place(mesh):
    parts = vrsketch.find_parts(mesh)
    assert len(bodies(boxes_of(parts.program))) == 1
    bounds = np.stack([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])
    np.testing.assert_allclose(parts.boxes().bounds, bounds, atol=0.3 * np.ptp(bounds, axis=0).max())


@pytest.mark.parametrize("shift", [(2.5, 0, 0), (3, 1, 2)])
def test_separate_bodies_stay_separate(shift):
    cubes = Boxes.join([box((0, 0, 0), (1, 1, 1)), box(shift, (1, 1, 1))])
    found = vrsketch.find_parts(cubes.mesh()).boxes()
    assert len(found) == 2 and mismatch(found, cubes) < 0.12


def round_table():
    top, column = (trimesh.creation.cylinder(radius, height, sections=48) for radius, height in ((1, 0.08), (0.1, 1)))
    base = trimesh.creation.cylinder(0.5, 0.08).apply_translation((0, 0, -0.5))
    return ours(trimesh.util.concatenate([top.apply_translation((0, 0, 0.5)), column, base]))


def test_a_round_top_is_one_part():
    found = vrsketch.find_parts(round_table()).boxes()
    assert sorted(part_names(found)) == ["Base", "Post", "Top"]
    assert sorted(found.sizes[part_names(found).index("Top")]) == pytest.approx([0.08, 1.85, 1.85], rel=0.15)


def test_parts_are_named_for_what_they_are():
    assert part_names(table()) == ["Top"] + ["Leg"] * 4
    for turn in (0, 90, 180):
        turned = chair(2).transformed(Rotation.from_euler("z", turn, degrees=True).as_matrix())
        assert part_names(turned) == ["Seat"] + ["Leg"] * 4 + ["Back"] * 5 + ["Rail"] * 2
    sides = [box((x, 0, 1), (0.04, 0.5, 2)) for x in (-0.5, 0.5)]
    boards = [box((0, 0, z), (1, 0.5, 0.04)) for z in (0.6, 1.3, 1.98)]
    assert part_names(Boxes.join(sides + boards)) == ["Side", "Side", "Shelf", "Shelf", "Top"]


def pieces_of(mesh):
    pieces = [solid(Mesh(mesh.vertices, mesh.faces[polygons])) for _, _, polygons in mesh.groups()]
    assert all(piece.is_watertight and piece.volume > 0 for piece in pieces)
    return dict(zip(mesh.layer_names[np.unique(mesh.layers)], pieces, strict=True))


def test_wheels_come_off_whole():
    car = vrsketch.generate(CAR.take(np.arange(3)))
    pieces = pieces_of(vrsketch.split_parts(car))
    assert sum(piece.volume for piece in pieces.values()) == pytest.approx(solid(car).volume)
    for number in range(1, 5):
        assert np.ptp(pieces[f"Wheel {number}"].bounds, axis=0)[1:] == pytest.approx(0.72, abs=0.12)


def test_the_command_writes_named_pieces(command, tmp_path):
    vrsketch.write_mesh(round_table(), tmp_path / "table.stl")
    command("parts", tmp_path / "table.stl", "--split", "-o", tmp_path)
    pieces = trimesh.load(tmp_path / "table.glb").geometry
    assert set(pieces) == {"Top", "Post", "Base"} and pieces["Top"].volume == pytest.approx(0.08 * np.pi, rel=0.02)
    whole = round_table()
    with pytest.raises(VRSketchError, match="not closed"):
        vrsketch.split_parts(Mesh(whole.vertices, whole.faces[1:]))


@pytest.mark.parametrize("seed", range(4))
def test_pieces_fill_the_shape_exactly(seed):
    boxes = heap(seed)
    pieces = pieces_of(split_mesh(boxes.mesh(), boxes))
    assert sum(piece.volume for piece in pieces.values()) == pytest.approx(to_whole_solid(boxes.mesh()).volume())


def test_a_mesh_without_area_is_an_error():
    with pytest.raises(VRSketchError, match="no area"):
        vrsketch.find_parts(Mesh(np.outer(range(3), (1.0, 1, 1)), np.array([(0, 1, 2)])))


def test_an_obj_may_be_a_mesh_or_a_sketch(command, tmp_path):
    vrsketch.write_mesh(table().mesh(), tmp_path / "mesh.obj")
    vrsketch.write_sketch(vrsketch.read_sketch(EXAMPLES / "table.curves"), tmp_path / "sketch.obj")
    command("parts", tmp_path / "mesh.obj", tmp_path / "sketch.obj", "-o", tmp_path / "out", "--format", "glb")
    np.testing.assert_allclose(
        np.ptp(vrsketch.read_mesh(tmp_path / "out/mesh.glb").vertices, axis=0), (2, 1.2, 1.08), atol=0.03
    )
    assert (tmp_path / "out/sketch.glb").exists()


@pytest.mark.parametrize("name", ["cloud.xyz", "cloud.ply", "mesh.stl"])
def test_fitting_finds_another_table(name, command, tmp_path):
    wanted = table(1.7, 1.5, 0.8, 0.16).moved(np.array([3, 0, 0]))
    cloud = trimesh.PointCloud(wanted.sample(5000, np.random.default_rng(0)))
    (solid(wanted.mesh()) if "mesh" in name else cloud).export(tmp_path / name)
    write_parts(parts_of(table()), tmp_path / "start.txt")
    command("assembly", "fit", tmp_path / "start.txt", tmp_path / name, "-o", tmp_path / "fitted.txt")
    assert mismatch(read_parts(tmp_path / "fitted.txt").boxes(), wanted) < 0.04
    refused = command(
        "assembly", "fit", tmp_path / "start.txt", tmp_path / name, "-o", tmp_path / "start.txt", status=1
    )
    assert "overwrite" in refused.stderr


def resized(program, part, axis, factor):
    return boxes_of(Resizer(program, part, axis).resized(boxes_of(program).sizes[part, axis] * factor))


def test_a_longer_leg_lifts_the_seat_on_four_legs():
    program = parts_of(chair()).program
    before = boxes_of(program)
    legs, seat = (
        np.flatnonzero(before.corners[..., 1].min(1) < before.bounds[0, 1] + 0.01),
        before.face_areas()[:, 1].argmax(),
    )
    after = resized(program, legs[0], 1, 1.5)
    assert len(legs) == 4
    np.testing.assert_allclose(after.sizes[legs], before.sizes[legs] * (1, 1.5, 1), atol=0.005)
    assert after[seat].bounds[0, 1] - after.bounds[0, 1] == pytest.approx(after.sizes[legs[0], 1], abs=0.005)
    assert len(bodies(after)) == 1 and np.abs(after.frames - before.frames).max() < 0.02


@pytest.mark.parametrize("factor", [0.7, 1.1, 2])
def test_a_wider_seat_spreads_the_legs_and_the_back(factor):
    program = parts_of(chair()).program
    before = boxes_of(program)
    after = resized(program, before.face_areas()[:, 1].argmax(), 0, factor)
    np.testing.assert_allclose(after.centres[:, 0], before.centres[:, 0] * factor, atol=0.02)
    np.testing.assert_allclose(after.centres[:, 1:], before.centres[:, 1:], atol=0.01)
    assert mismatch(after, after.mirrored(0)) < 0.01 and len(bodies(after)) == 1


@pytest.mark.parametrize("ticks", [1, 12])
@pytest.mark.parametrize(("axis", "factor"), [(0, 2.2), (2, 1.5)])
def test_a_larger_seat_leaves_a_leaning_chair_as_tall_as_it_was(axis, factor, ticks):
    program = parse(Path(__file__).with_name("leaning_chair.txt").read_text())
    before, resizer = boxes_of(program), Resizer(program, 0, axis)
    for share in np.linspace(1, factor, ticks + 1)[1:]:
        after = boxes_of(resizer.resized(before.sizes[0, axis] * share))
    assert after.sizes[0, axis] == pytest.approx(before.sizes[0, axis] * factor, rel=0.01)
    assert np.ptp(after.bounds[:, 1]) == pytest.approx(np.ptp(before.bounds[:, 1]), rel=0.02)
    assert len(bodies(after)) == 1 and np.abs(after.frames - before.frames).max() < 0.05
    np.testing.assert_allclose(after.sizes[before.sizes < 0.08], before.sizes[before.sizes < 0.08], rtol=0.1)


def test_new_numbers_keep_comments_and_layout():
    text = "# Mine\r\nbbox = Cuboid(1, 1, 1)\r\n  a = Cuboid(1,1,1), # a(b)\r\n"
    changed = with_numbers_of(parse(text).with_parameters([1, 1, 1, 2, 1, 1]), text)
    assert changed == text.replace("Cuboid(1,1,1)", "Cuboid(2.0, 1.0, 1.0, False)")


def test_a_mesh_follows_its_boxes():
    before, after = table(), table(width=3, height=1.5)
    points = before.sample(3000, np.random.default_rng(0))
    binding = Binding(points, before)
    np.testing.assert_allclose(binding.points_on(before), points, atol=1e-5)
    assert distance(binding.points_on(after).astype(float), after.mesh()).max() < 0.02


def test_editing_needs_only_numpy():
    script = "import sys, vrsketch.assembly.edit.resizer, vrsketch.assembly.edit.binding, vrsketch.worker.protocol; "
    subprocess.run([sys.executable, "-c", script + "assert not {'torch', 'scipy'} & set(sys.modules)"], check=True)


def test_a_placement_of_format_1_opens_whole():
    assert mismatch(read_parts(STORED / "table-1.txt").boxes(), table()) < 0.005


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', f'{{"version": 1, "matrix": {[0] * 16}}}'])
def test_a_bad_placement_is_named(text, tmp_path):
    shutil.copy(STORED / "table-1.txt", tmp_path / "a.txt")
    (tmp_path / "a.placement.json").write_text(text)
    with pytest.raises(VRSketchError, match=r"a\.placement\.json"):
        read_parts(tmp_path / "a.txt")


def test_a_base_with_one_caster_gets_the_others():
    spokes = [
        box((x / 4, y / 4, 0.1), (0.04 + abs(x) / 2, 0.04 + abs(y) / 2, 0.04))
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
    ]
    stool = Boxes.join([*spokes, box((0.48, 0, 0.04), (0.04, 0.04, 0.08)), box((0, 0, 0.6), (0.06, 0.06, 1))])
    stool = stool.transformed(Y_UP).upright()
    assert not is_stable(stool) and is_stable(joined(stool))
