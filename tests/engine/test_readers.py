"""Files as other programs write them."""

import json
import shutil
import struct
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.interpolate import BSpline
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from geometry import solid
from vrsketch import Mesh, Sketch, VRSketchError, read_mesh, read_sketch
from vrsketch.formats import conventions, read_sketch_or_mesh, text
from vrsketch.formats.graph_search import path_lengths
from vrsketch.formats.meshes import read_points
from vrsketch.formats.nurbs import sample_nurbs
from vrsketch.geometry.graphs import components

FILES = Path(__file__).with_name("files")
U_PROFILE = (FILES / "u_profile_ngons.obj").read_text()
CORNERS = [line[2:] for line in U_PROFILE.splitlines() if line[0] == "v"]
FACES = [[int(word) - 1 for word in line.split()[1:]] for line in U_PROFILE.splitlines() if line[0] == "f"]
ROWS = "\n".join(CORNERS + [" ".join(map(str, [len(face), *face])) for face in FACES]) + "\n"
PLY_HEADER = (
    "ply\nformat {} 1.0\ncomment TextureFile Stühl.png\nelement vertex 16\nproperty float x\nproperty float y\n"
    "property float z\nelement face 10\nproperty list uchar int vertex_index\nend_header\n"
)
BINARY_ROWS = np.loadtxt(CORNERS, ">f4").tobytes() + b"".join(struct.pack(f">B{len(f)}i", len(f), *f) for f in FACES)
U_PROFILES = {
    "a.obj": U_PROFILE.encode(),
    "windows.obj": ("o Stühl\nmtllib C:\\maps\\\n" + U_PROFILE).replace("\n", "\r\n").encode("cp1252"),
    "wrapped.obj": U_PROFILE.replace(" 4 3 ", " 4 \\\n3/1/1\t").encode(),
    "a.off": f"OFF16 10 0\n{ROWS}".encode(),
    "commented.off": f"OFF\n# a comment\n16 10 0\n\n{ROWS}".encode(),
    "a.ply": (PLY_HEADER.format("ascii") + ROWS).encode(),
    "binary.ply": PLY_HEADER.format("binary_big_endian").encode() + BINARY_ROWS,
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", U_PROFILES)
def test_concave_faces_keep_their_shape(name, saved):
    model = solid(read_mesh(saved(name, U_PROFILES[name])))
    assert (model.area, model.volume) == pytest.approx((19, 3)) and model.is_volume


@pytest.mark.parametrize("seed", range(5))
def test_any_star_is_covered_exactly(seed, saved):
    rng = np.random.default_rng(seed)
    flat = rng.uniform(0.2, 1, 12) * np.exp(2j * np.pi * np.arange(12) / 12)
    turn = trimesh.transformations.random_rotation_matrix(rng.random(3))[:3, :3]
    corners = np.c_[flat.real, flat.imag] @ turn[:2]
    lines = "".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f " + " ".join(map(str, range(-12, 0)))
    model = solid(read_mesh(saved("a.obj", lines), "z"))
    assert model.area == pytest.approx((flat.conj() * np.roll(flat, -1)).imag.sum() / 2)
    assert model.face_normals @ turn[2] == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "faces", "volume"), [("tab_faces.obj", 12, 13.125), ("cube.gltf", 12, 8), ("cone_draco.glb", 62, 2.081)]
)
def test_meshes(name, faces, volume):
    mesh = read_mesh(FILES / name)
    assert len(mesh.faces) == faces and solid(mesh).volume == pytest.approx(volume, rel=1e-3)


@pytest.mark.parametrize("suffix", [".ply", ".stl", ".glb", ".off", "-text.stl"])
def test_a_file_that_is_cut_short_is_refused(suffix, saved):
    content = trimesh.creation.box().export(file_type="stl_ascii" if "text" in suffix else suffix[1:])
    with pytest.raises(VRSketchError, match="cut short"):
        read_mesh(saved(f"a{suffix}", content[:-40]))


def test_a_gltf_file_finds_its_buffer_only_in_its_folder(saved, tmp_path):
    document = (FILES / "cube.gltf").read_text()
    shutil.copy(FILES / "cube.bin", tmp_path / "my cube.bin")
    assert len(read_mesh(saved("a.gltf", document.replace("cube.bin", "my%20cube.bin"))).faces) == 12
    with pytest.raises(VRSketchError, match=r"cube\.bin: No such"):
        read_mesh(saved("a.gltf", document))
    with pytest.raises(VRSketchError, match="must lie in its folder"):
        read_mesh(saved("a.gltf", document.replace("cube.bin", f"../{tmp_path.name}/my cube.bin")))


def test_a_mirrored_object_faces_outward(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(), transform=np.diag([-1.0, 1, 1, 1]))
    scene.export(tmp_path / "a.glb")
    assert solid(read_mesh(tmp_path / "a.glb")).volume == pytest.approx(1)


def test_a_file_with_lines_and_faces_is_what_it_has_more_of(saved):
    strokes = read_sketch_or_mesh(FILES / "mixed.obj")
    assert isinstance(strokes, Sketch) and strokes.counts.tolist() == [5, 2, 2]
    assert isinstance(read_sketch_or_mesh(saved("a.obj", U_PROFILE + "l 1 11\n")), Mesh)
    assert isinstance(read_sketch_or_mesh(FILES / "ball_edges.ply"), Sketch)


@pytest.mark.parametrize("name", ["table_1m.tilt", "table_hidden_layer.tilt", "table_unzipped.tilt", "table_latk.json"])
def test_a_table_from_a_vr_program_is_upright_and_in_metres(name):
    sketch = read_sketch(FILES / name, "y")
    assert len(sketch) == 5 and np.ptp(sketch.points, axis=0) == pytest.approx([1, 0.6, 0.7])
    assert sketch.strokes[0][:, 2] == pytest.approx(0.7)


def test_strokes_keep_their_layer_and_colour():
    assert set(read_sketch(FILES / "table_latk.json").layers) == {"A"}
    sketch = read_sketch(FILES / "table_hidden_layer.tilt")
    assert set(sketch.layers) == {"Table"} and set(sketch.colors) == {"#ffffff"}


def test_a_tilt_layer_moves_turns_and_scales_its_strokes(tmp_path):
    folder = shutil.copytree(FILES / "table_unzipped.tilt", tmp_path / "a.tilt")
    before = read_sketch(folder)
    (folder / "metadata.json").write_text(
        json.dumps({"Layers": [{"Transform": [[10, 0, 0], [0, 0.5**0.5, 0, 0.5**0.5], 2]}]})
    )
    # In Unity a quarter turn about the up axis takes what is ahead to the right.
    x, y, z = before.points.T
    np.testing.assert_allclose(read_sketch(folder).points, np.c_[2 * y + 1, -2 * x, 2 * z], atol=1e-6)
    np.testing.assert_allclose(read_sketch(folder).radii, 2 * before.radii)


def test_a_zipped_latk_animation_gives_its_first_drawing(tmp_path):
    frames = [{"strokes": [{"points": [{"co": [x, 2, 3]} for x in row]}]} for row in ([], [0, 1], [5, 6])]
    with zipfile.ZipFile(tmp_path / "a.latk", "w") as archive:
        archive.writestr("b.json", json.dumps({"version": 2.8, "grease_pencil": [{"layers": [{"frames": frames}]}]}))
    assert read_sketch(tmp_path / "a.latk").points.tolist() == [[0, 3, 2], [1, 3, 2]]


@pytest.mark.parametrize(
    ("name", "radius"), [("ball_edges.ply", 0.5), ("ball_bsplines.obj", 0.451), ("ball_as_tubes.obj", 0.5)]
)
def test_three_rings(name, radius):
    sketch = read_sketch(FILES / name)
    assert sketch.lengths == pytest.approx([2 * np.pi * radius] * 3, rel=0.02)
    assert np.linalg.norm(sketch.points, axis=1) == pytest.approx(radius, abs=0.015)


def test_rational_and_bezier_curves_lie_among_polylines_in_order(saved):
    arc = "cstype rat bspline\ndeg 2\ncurv 0 1 1 2 \\\n3\nparm u 0 0 0 1 1 1\nend\n"
    bezier = "cstype bezier\ndeg 2\ncurv 0 2 1 2 3 2 1\nparm u 0 1 2\nend\n"
    content = f"# Rhino\nv 1 0 0 1\nv 1 1 0 0.7071067811865476\nv 0 1 0 1\n{arc}l 1 3\n{bezier}"
    first, line, last = read_sketch(saved("a.obj", content), "z").strokes
    assert np.linalg.norm(first, axis=1) == pytest.approx(1) and line.tolist() == [[1, 0, 0], [0, 1, 0]]
    np.testing.assert_allclose(last[::6, :2], [[1, 0], [0.75, 0.75], [0, 1], [0.75, 0.75], [1, 0]])


@pytest.mark.parametrize("degree", [2, 3, 5])
def test_splines_agree_with_scipy(degree):
    rng = np.random.default_rng(degree)
    controls, knots = rng.normal(size=(9, 3)), np.sort(rng.random(10 + degree))
    at = np.interp(np.arange(12 * (9 - degree) + 1) / 12 + degree, np.arange(len(knots)), knots)
    found = sample_nurbs(controls, np.ones(9), knots, degree, 0, 1)
    np.testing.assert_allclose(found, BSpline(knots, controls, degree)(at), atol=1e-9)


def swept(path, profile, is_ribbon):
    """Separate triangles in random order, so that nothing but the shape tells where the stroke runs."""
    along = np.gradient(path, axis=0)
    side = trimesh.util.unitize(np.cross(along, (0.3, 0.2, 1)))
    rings = path[:, None] + profile @ np.stack([side, trimesh.util.unitize(np.cross(along, side))], axis=1)
    rings = rings if is_ribbon else np.concatenate([rings, rings[:, :1]], axis=1)
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    return np.random.default_rng(0).permutation(np.concatenate([triangles, triangles[:, ::-1]][: 1 + is_ribbon]))


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".ply", ".stl"])
@pytest.mark.parametrize("sides", [2, 3, 8])
def test_tubes_and_ribbons_give_their_centre_lines(suffix, sides, tmp_path):
    angles, t = 2 * np.pi * np.arange(sides) / sides, np.linspace(0, 9, 200)
    paths = [np.c_[np.cos(t), np.sin(t), t / 6] / 2, np.array([[1.0, 0, 0], [1, 1, 0]])]
    triangles = np.concatenate([swept(p, 0.015 * np.c_[np.cos(angles), np.sin(angles)], sides == 2) for p in paths])
    trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False).export(tmp_path / f"a{suffix}")
    found, wanted = read_sketch(tmp_path / f"a{suffix}", "z"), Sketch.from_strokes(paths)
    points = found.points @ conventions.file_axes(suffix, "z").T
    assert sorted(found.lengths) == pytest.approx(sorted(wanted.lengths), rel=0.03)
    assert KDTree(wanted.resample(0.002).points).query(points)[0].max() < 0.015


@pytest.mark.parametrize("seed", range(4))
def test_graph_searches_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    edges = np.unique(np.sort(rng.integers(60, size=(55, 2))), axis=0)
    lengths = rng.random(len(edges))
    graph = coo_array((lengths, tuple(edges.T)), shape=(60, 60))
    np.testing.assert_array_equal(components(*edges.T, 60), csgraph.connected_components(graph, False)[1])
    wanted = csgraph.dijkstra(graph, False, [0, 7], min_only=True)
    np.testing.assert_allclose(path_lengths(edges, lengths, 60, np.array([0, 7])), wanted)


SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="200mm" height="100mm" viewBox="0 0 200 100">
<style>.hidden {display: none} .line {fill: none; stroke: black}</style>
<symbol id="dot"><circle r="3"/></symbol><mask><rect width="7" height="7"/></mask>
<rect width="100%" height="100%" fill="white"/>
<g class="hidden"><rect width="9" height="9"/></g><g opacity="0"><rect width="9" height="9"/></g>
<path d="M0 0h24v24H0z" fill="none"/>
<g transform="translate(50 50) rotate(90)"><ellipse rx="20" ry="10" class="line"/></g>
<use href="#dot" x="150" y="10"/>
<path d="M0 100L10 90L20 100M30 100a10 10 0 0 1 20 0" class="line"/>
<path d="M60 100h10v-20"/>
</svg>"""


def test_an_svg_drawing_stands_upright_at_its_printed_size(saved):
    strokes = read_sketch(saved("a.svg", SVG)).strokes
    boxes = [np.r_[stroke.min(axis=0), stroke.max(axis=0)] * 1000 for stroke in strokes]
    corners = [(40, 30, 60, 70), (147, 87, 153, 93), (0, 0, 20, 10), (30, 0, 50, 10), (60, 0, 70, 20)]
    np.testing.assert_allclose(boxes, [(a, 0, b, c, 0, d) for a, b, c, d in corners], atol=0.01)
    assert [np.allclose(stroke[0], stroke[-1]) for stroke in strokes] == [True, True, False, False, True]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{0} {1} {2}"),
        ("", "{0},{1},{2},255,0,0"),
        ("Scan 3 of 2024\n\nid, Z, Y, X\n", "7, {2}, {1}, {0}"),
        ("30\n", "{3}\t{4}\t{5}"),
        ('"x (m)";"y (m)";"z (m)"\n', '"{3}";"{4}";"{5}";'),
        ("//X Y Z\n", "{3}, {4}, {5}"),
    ],
)
def test_point_clouds_as_scanners_and_spreadsheets_write_them(header, row, saved):
    points = np.r_[[[1, 2, 3]], np.random.default_rng(0).normal(size=(29, 3)).round(4)]
    words = ([f"{number:g}" for number in point] for point in points)
    lines = (row.format(*numbers, *(number.replace(".", ",") for number in numbers)) for numbers in words)
    read = read_points(saved("a.xyz", header + "\r\n".join(lines)), None, 100)
    assert sorted(read.tolist()) == sorted(points.tolist())


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.xyz", "0,15,-2,5,1,75\n", "decimal marks"),
        ("a.xyz", "1 2 3\n4 5\n6 7 8 9\n", "line 2"),
        ("a.ply", (FILES / "truncated.ply").read_text(), "cut short"),
        ("a.obj", U_PROFILE[:-6], "cut short"),
        ("a.obj", "v 0 0 0\nv 1,5 0 0\n", "line 2"),
        ("a.obj", "v 0 0 0\nsurf 0 1 0 1 1 1 1 1\n", "NURBS surfaces"),
        ("a.obj", "v 0 0 0\ncstype bspline\ndeg 1\ncurv 0 1 1 1\nparm u 0 1\n", "line 4: .*4 rising knots"),
        ("a.gltf", '{"extensionsUsed": ["EXT_meshopt_compression"]}', "EXT_meshopt_compression"),
        ("a.glb", b"glTF" + struct.pack("<III", 1, 16, 0), "glTF 1"),
    ],
    ids=range(9),
)
def test_bad_files_name_their_cause(name, content, words, saved):
    with pytest.raises(VRSketchError, match=words):
        read_points(saved(name, content), None, 100)


def test_json_with_too_many_points_is_refused_before_it_is_parsed(saved, monkeypatch):
    for module in (conventions, text):
        monkeypatch.setattr(module, "MAX_POINTS", 100)
    stroke = {"points": [[-1, 0, 0]] * 2, "times": [0, 1], "radii": [1, 1]}
    assert len(read_sketch(saved("a.json", json.dumps([stroke] * 50, indent=1))).points) == 100
    with pytest.raises(VRSketchError, match="limit of 100 points"):
        read_sketch(saved("a.json", json.dumps([stroke] * 51) + "not JSON"))


SAMPLES = U_PROFILES | {"a.svg": SVG.encode()}
SAMPLES |= {name: (FILES / name).read_bytes() for name in ("ball_bsplines.obj", "table_latk.json", "ball_edges.ply")}


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_give_a_shape_or_our_error(name, saved):
    clean, rng = np.frombuffer(SAMPLES[name], np.uint8), np.random.default_rng(0)
    for _ in range(100):
        damaged = clean[: rng.choice([len(clean), rng.integers(1, len(clean))])].copy()
        damaged[rng.integers(len(damaged), size=2)] = rng.choice(list(b"019-. \n/e"), 2)
        with suppress(VRSketchError):
            shape = read_sketch_or_mesh(saved(name, damaged.tobytes()))
            assert np.isfinite(shape.points if isinstance(shape, Sketch) else shape.vertices[shape.faces]).all()
