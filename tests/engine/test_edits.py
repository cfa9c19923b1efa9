from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from edit_cases import (
    X,
    Y,
    Z,
    assert_kept_beyond,
    ball,
    block,
    gap,
    is_inside,
    line,
    pipe,
    ring,
    sheet,
    triangles,
    welded,
    wire_box,
)
from geometry import distance, ours, solid
from vrsketch import Mesh, Sketch, VRSketchError, edit, generate, read_mesh
from vrsketch.edits.body import Body
from vrsketch.edits.gestures import read_gestures
from vrsketch.geometry.frame import Frame

HORN = line((0, 0, 1), (0.3, 0, 1.8), (-0.1, 0, 0))


def assert_closed(mesh, holes=0):
    model = solid(mesh)
    assert model.is_volume and model.body_count == 1 and model.euler_number == 2 - 2 * holes


@pytest.mark.parametrize(
    ("strokes", "inside", "holes"),
    [
        ([HORN], HORN[:-1], 0),
        ([HORN + 0.15 * Z], [(0, 0, 1.07)], 0),
        ([HORN, line((0, 0, 1.4), (-0.4, 0, 1.7))], [(-0.3, 0, 1.625)], 0),
        ([ring(0.9 * X, 0.4, Z, X, np.pi)], [1.3 * X], 1),
        ([ring(z * Z, radius) for z, radius in ((1.5, 0.2), (0.9, 0.4), (1.2, 0.25))], [(0.15, 0, 1.45)], 0),
        ([ring((0, 0, 1.3), 0.4, X, Z)], [(0, 0.2, 1.3)], 0),
        ([line((-0.4, 0, 0.92), (0.3, 0, 1.8)), line((0.3, 0, 1.8), (0.35, 0, 0.94))], [(0.1, 0.05, 1.2)], 0),
        (wire_box((-0.3, -0.3, 0.9), (0.3, 0.3, 1.5)), [(0.2, 0.2, 1.4)], 0),
    ],
    ids=["line", "line near", "branch", "handle", "rings", "outline", "pointed outline", "volume"],
)
def test_add_grows_a_part_and_keeps_the_rest(strokes, inside, holes):
    result = edit(ball(), strokes)
    assert_closed(result, holes)
    assert is_inside(result, inside).all()
    assert_kept_beyond(ball(), result, strokes, 0.45)


def test_edges_that_continue_a_post_make_one_longer_post():
    edges = [line((x, y, 0.5), (x, y, 1.1)) for x in (-0.1, 0.1) for y in (-0.1, 0.1)]
    result = edit(block((0.2, 0.2, 1)), edges)
    assert_closed(result)
    assert is_inside(result, [(0, 0, 1), (0.07, 0, 0.8)]).all() and not is_inside(result, (0.13, 0, 0.52))


def test_spikes_in_a_row_stay_apart():
    result = edit(block(), [line((x, 0, 0.5), (x, 0, 1.1)) for x in (-0.2, 0, 0.2)])
    assert is_inside(result, [(0.2, 0, 0.9), (0.1, 0, 0.9)]).tolist() == [True, False]


def test_a_part_has_a_fillet():
    result = edit(block(), [line(0.4 * Z, 1.5 * Z)])
    radius = distance(np.array([0.7 * Z]), result)[0]
    assert is_inside(result, (1.1 * radius, 0, 0.51)) and not is_inside(result, (1.1 * radius, 0, 0.7))


def test_a_handle_does_not_come_through_a_thin_wall():
    result = edit(pipe(), [ring(0.7 * X, 0.45, Z, X, np.pi)])
    assert_closed(result, 2)
    assert np.hypot(*result.vertices[:, :2].T).min() > 0.65


def test_a_small_part_of_a_large_mesh_is_as_fine_as_a_large_one():
    large, small = (edit(block((size, size, 1)), [HORN - 0.5 * Z]) for size in (4, 4000))
    assert distance(small.vertices[np.abs(small.vertices).max(axis=1) < 2], large).max() < 0.005


@pytest.mark.parametrize(
    ("mesh", "strokes", "gone", "holes"),
    [
        (block(), [ring(0.5 * Z, 0.3)], [0.4 * Z, -0.4 * Z], 1),
        (block(), [ring(5 * Z, 0.3)], [0.4 * Z, -0.4 * Z], 1),
        (block(), [ring((-0.5, 0, 0.5), 0.2), ring((0.5, 0, 0.5), 0.2)], [0.5 * X, -0.5 * X], 2),
        (block(), [0.3 * stroke + 0.5 * Z for stroke in map(line, (X, Y, -X, -Y), (Y, -X, -Y, X))], [-0.4 * Z], 1),
        (pipe(), [ring(-0.68 * Y, 0.2, X, Z)], [-0.68 * Y], 2),
        (pipe(), [ring(-3 * Y, 0.2, X, Z)], [-0.68 * Y, 0.68 * Y], 3),
        (block(), [line((-0.6, 0, 0.52), (0.6, 0, 0.48))], [0.48 * Z], 0),
        (block(), [ring(0.5 * Z, 0.5), ring(0.1 * Z, 0.3)], [0.49 * Z, 0.15 * Z], 0),
        (block(), wire_box((0.3, -1, 0), (1, -0.2, 0.5)), [(0.99, -0.99, 0.49), (0.6, -0.6, 0.2)], 0),
    ],
    ids=["hole", "in a view", "two", "four lines", "one wall", "both walls", "groove", "rings", "volume"],
)
def test_cut(mesh, strokes, gone, holes):
    result = edit(mesh, strokes, "cut")
    assert_closed(result, holes)
    assert not is_inside(result, gone).any()


def test_a_hole_has_the_size_of_its_stroke():
    assert solid(edit(block(), [ring(0.5 * Z, 0.3)], "cut")).volume == pytest.approx(4 - np.pi * 0.09, abs=0.005)


@pytest.mark.parametrize("bend", [0.5, -0.1])
def test_reshape_follows_a_line(bend):
    strokes = [line((-0.5, 0, 0.866), (0.5, 0, 0.866), bend * Z)]
    result = edit(ball(), strokes, "reshape")
    assert_closed(result)
    assert gap(strokes, result) < 0.03 < gap(strokes, ball())
    assert_kept_beyond(ball(), result, strokes, 0.8)


def test_reshape_makes_a_part_anew_from_a_sketch_of_it():
    post = ours(trimesh.creation.capsule(2, 0.2))
    strokes = [ring(Z, 0.4, right, up) for right, up in ((X, Y), (Y, Z), (X, Z))]
    result = edit(post, strokes, "reshape")
    assert_closed(result)
    assert is_inside(result, (0.2, 0.2, 1.1)) and np.median(distance(np.vstack(strokes), result)) < 0.02
    assert_kept_beyond(post, result, strokes, 0.5)


def test_reshape_bends_a_large_face_and_leaves_its_neighbours():
    strokes = [line((0.2, -0.4, 0.5), (0.6, -0.4, 0.5), 0.1 * Z)]
    result = edit(block(), strokes, "reshape")
    assert_closed(result)
    assert gap(strokes, result) < 0.02 and len(triangles(block()) - triangles(result)) <= 2


def test_a_line_on_a_plane_redraws_the_outline_of_a_thin_board():
    strokes = [line((-0.7, 0, 0.7), (0.7, 0, 0.7), -0.4 * Z)]
    result = edit(block((2, 0.1, 1.4)), strokes, "reshape")
    assert not is_inside(result, 0.4 * Z) and is_inside(result, [(0, 0.04, 0.2), (0, -0.04, 0.2)]).all()


EDITS = {"add": [HORN], "cut": [ring(0.96 * Z, 0.25)], "reshape": [line((-0.3, 0, 0.95), (0.3, 0, 0.95), 0.25 * Z)]}


@pytest.mark.parametrize("mode", EDITS)
def test_the_kind_of_mesh_does_not_change_the_edit(mode):
    mesh, strokes = ball(), EDITS[mode]
    volume = solid(edit(mesh, strokes, mode)).volume
    split = Mesh(mesh.vertices[mesh.faces].reshape(-1, 3), np.arange(mesh.faces.size).reshape(-1, 3))
    assert welded(result := edit(split, strokes, mode)).is_volume and solid(result).volume == pytest.approx(volume)
    inside_out = solid(edit(Mesh(mesh.vertices, mesh.faces[:, ::-1]), strokes, mode))
    assert inside_out.is_watertight and inside_out.volume == pytest.approx(-volume)
    for scale, shift in ((1e-4, 0), (1e3, 1e6)):
        moved = edit(Mesh(mesh.vertices * scale + shift, mesh.faces), [own * scale + shift for own in strokes], mode)
        back = solid(Mesh((moved.vertices - shift) / scale, moved.faces))
        assert back.is_volume and back.volume == pytest.approx(volume, rel=1e-3)


@pytest.mark.parametrize("mode", EDITS)
def test_an_open_mesh_keeps_its_opening_and_gets_no_other(mode):
    mesh = ball()
    mesh = Mesh(mesh.vertices, mesh.faces[mesh.vertices[mesh.faces, 0].max(axis=1) < 0.8])
    result = edit(mesh, EDITS[mode], mode)
    assert solid(result).outline().length == pytest.approx(solid(mesh).outline().length)
    assert_kept_beyond(mesh, result, [*EDITS[mode], line(Z, -Z)], 0.5)


def test_a_sheet_takes_a_hole_without_walls_and_a_part_on_either_side():
    holed = edit(sheet(), [ring(0 * Z, 0.3)], "cut")
    assert not holed.vertices[:, 2].round(9).any() and solid(holed).area == pytest.approx(4 - np.pi * 0.09, abs=0.005)
    for side in (1, -1):
        heights = side * edit(sheet(), [line(0 * Z, side * Z)]).vertices[:, 2]
        assert heights.min() > -1e-9 and heights.max() > 1


def test_both_sides_of_a_two_sided_sheet_are_cut():
    mesh = Mesh.join([sheet(), Mesh(sheet().vertices, sheet().faces[:, ::-1])])
    result = solid(edit(mesh, [ring(0 * Z, 0.3)], "cut"))
    for side in (1, -1):
        assert result.area_faces[result.face_normals[:, 2] * side > 0].sum() == pytest.approx(
            4 - np.pi * 0.09, abs=0.005
        )


def test_a_hole_goes_through_overlapping_shells():
    mesh = Mesh.join([block(), Mesh(block((1, 1, 1)).vertices + 0.6 * Z, block().faces)])
    result = edit(mesh, [ring(1.1 * Z, 0.2)], "cut")
    assert solid(result).is_watertight and not is_inside(result, line(-0.45 * Z, 1.05 * Z)).any()


@pytest.mark.parametrize("mode", EDITS)
def test_uvs_materials_and_colours_stay_and_spread_to_the_new_part(mode):
    mesh = ball()
    corners = mesh.vertices[mesh.faces]
    colors = np.where(mesh.vertices[:, 2:] > 0, (200, 0, 0), (0, 0, 200)).astype(np.uint8)
    mesh = replace(mesh, uvs=corners[..., :2], materials=(corners[:, 0, 2] > 0).astype(int), colors=colors)
    result = edit(mesh, EDITS[mode], mode)
    points = result.vertices[result.faces]
    is_old = np.array([own.tobytes() in triangles(mesh) for own in points[:: len(points) // 50]])
    assert is_old.any() and not is_old.all()
    on_ball = distance(points.mean(axis=1), mesh) < 1e-9
    assert np.abs(result.uvs - points[..., :2])[on_ball].max() < 0.02
    heights = points[..., 2]
    assert result.materials[heights.min(axis=1) > 0.3].all() and not result.materials[heights.max(axis=1) < -0.3].any()
    assert (result.colors[result.vertices[:, 2] > 0.3] == (200, 0, 0)).all()


def test_a_result_with_quads_keeps_its_triangles_and_uvs():
    mesh = generate(wire_box((-1, -1, -1), (1, 1, 1)), quads=True, faces=200)
    mesh = replace(mesh, uvs=mesh.vertices[mesh.quads][..., :2])
    result = edit(mesh, [ring(Z, 0.2)], "cut")
    assert_closed(result, 1)
    staying = len(triangles(mesh) & triangles(result))
    assert staying > 200 and (result.uvs == result.vertices[result.faces][..., :2])[:staying].all()


def test_symmetry_repeats_an_edit_once():
    horn = line((0.6, 0, 0.8), (1, 0, 1.5))
    assert is_inside(edit(ball(), [horn], symmetry="x"), horn[20] * (-1, 1, 1))
    assert triangles(edit(ball(), [line(Z, 2 * Z)], symmetry="x")) == triangles(edit(ball(), [line(Z, 2 * Z)]))


def test_roles_and_radii_say_what_is_added():
    outline = Sketch.from_strokes([ring((0, 0, 1.2), 0.4, X, Z)])
    plate = edit(ball(), replace(outline, roles=np.array(["extrude"]), thicknesses=np.array([0.1])))
    assert np.abs(plate.vertices[plate.vertices[:, 2] > 1.2, 1]).max() == pytest.approx(0.05)
    stick = replace(Sketch.from_strokes([line(Z, 2 * Z)]), radii=np.full(40, 0.2))
    assert distance(np.array([1.7 * Z]), edit(ball(), stick, use_radius=True))[0] == pytest.approx(0.2, abs=0.005)
    assert_closed(edit(block(), replace(Sketch.from_strokes([ring(0.5 * Z, 0.3)]), roles=np.array(["cut"]))), 1)


@pytest.mark.parametrize("mode", EDITS)
@pytest.mark.parametrize("strokes", [[HORN + 5 * X], [ring(5 * X, 0.3)], [[(0, 0, 1)]], wire_box((4, 0, 0), (5, 1, 1))])
def test_strokes_that_miss_are_refused(mode, strokes):
    with pytest.raises(VRSketchError, match="miss the mesh"):
        edit(ball(), strokes, mode)


def test_other_mistakes_are_named():
    with pytest.raises(VRSketchError, match="leave nothing"):
        edit(ball(), [ring(0 * Z, 2)], "cut")
    with pytest.raises(VRSketchError, match="miss the mesh"):
        edit(ball(), [line(-0.2 * X, 0.2 * X)])
    with pytest.raises(VRSketchError, match="mode must be"):
        edit(ball(), [HORN], "paint")
    with pytest.raises(VRSketchError, match="no area"):
        edit(Mesh(np.zeros((3, 3)), np.array([[0, 1, 2]])), [HORN])
    with pytest.warns(UserWarning, match="stroke 2 misses"):
        assert triangles(edit(ball(), [HORN, HORN + 5 * X])) == triangles(edit(ball(), [HORN]))


def test_strokes_are_sorted_into_gestures():
    strokes = [
        HORN,
        HORN + X,
        ring(3 * X, 0.2),
        ring(5 * X, 0.2),
        ring(5 * X + 0.3 * Z, 0.2),
        *wire_box(7 * X, 8 - 7 * (Y + Z)),
    ]
    kinds = [gesture.kind for gesture in read_gestures(Sketch.from_strokes(strokes))]
    assert kinds == ["lines", "lines", "loop", "rings", "figure"]


@pytest.mark.parametrize("seed", range(5))
def test_a_body_is_the_same_solid_within_any_box(seed):
    rng, mesh = np.random.default_rng(seed), ours(trimesh.creation.torus(0.7, 0.3))
    low = rng.uniform(-1, 0, 3) * (1, 1, 0.4)
    high, points = low + 0.7, low + rng.uniform(0.05, 0.65, (300, 3))
    measured, truth = Body.of(mesh).distances(low, high, 0.02)(points), distance(points, mesh)
    near = truth < 0.04
    assert ((measured < 0) == is_inside(mesh, points))[truth > 0.005].all()
    assert np.abs(np.abs(measured) - truth)[near].max(initial=0) < 0.005


def random_strokes(rng, mesh):
    """A line, an arc or a ring at a random place on the mesh."""
    size = np.ptp(mesh.vertices, axis=0).max() * rng.uniform(0.05, 0.3)
    (point, *_), (normal, *_) = mesh.sample(1e9, 100, rng)
    right = np.cross(normal, Rotation.random(rng=rng).apply(X))
    right /= np.linalg.norm(right)
    stroke = [
        line(point, point + size * normal, 0.2 * size * right),
        ring(point - size / 2 * right, size / 2, right, normal, np.pi),
        ring(point, size / 2, right, np.cross(normal, right)),
    ][rng.integers(3)]
    return [stroke + rng.normal(0, 0.003 * size, stroke.shape)]


@pytest.mark.parametrize("seed", range(4))
def test_a_closed_mesh_stays_closed_through_many_edits(seed):
    rng, mesh = np.random.default_rng(seed), (block(), pipe())[seed % 2]
    for mode in ("add", "cut", "reshape", "cut", "add"):
        before, mesh = mesh, edit(mesh, random_strokes(rng, mesh), mode)
        assert solid(mesh).is_volume and triangles(mesh) != triangles(before)


def has_opening(mesh):
    """Shells that touch may have four faces on an edge once they are welded."""
    return (np.bincount(welded(mesh).edges_unique_inverse) % 2).any()


def test_meshes_by_artists_get_no_new_openings(shared):
    for seed, path in enumerate(sorted((shared / "meshes").glob("*/*"))[::16]):
        mesh, rng = read_mesh(path), np.random.default_rng(seed)
        result = edit(mesh, random_strokes(rng, mesh), list(EDITS)[seed % 3])
        assert has_opening(mesh) or not has_opening(result), path


def test_a_shape_that_grows_a_little_upward_keeps_its_frame():
    boxes = [np.array([(0, 0, 3), (2, 1, 3 + height)]) for height in (0.9, 1.2, 1.95)]
    low, taller, full = (Frame.around(box).standing(box) for box in boxes)
    assert np.allclose(low.centre, taller.centre) and np.abs(full.to_model(boxes[2])).max() <= 1 + 1e-9
