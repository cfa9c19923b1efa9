import json
import struct
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from geometry import ours, random_sketch
from vrsketch import VRSketchError, read_mesh, read_sketch, write_mesh, write_sketch
from vrsketch.formats import archives, sketches

TEXT_SUFFIXES = pytest.mark.parametrize("suffix", [".curves", ".json", ".obj"])


def write_tilt(path):
    """One stroke of size 0.2 and scale 2, with pressure and time on its two points."""
    stroke = struct.pack("<i4ffII", 0, 1, 1, 1, 1, 0.2, 0b11, 0b11) + struct.pack("<IfI", 0, 2, 2)
    points = struct.pack("<8fI", 1, 2, 3, 0, 0, 0, 1, 1, 500) + struct.pack("<8fI", 4, 5, 6, 0, 0, 0, 1, 0.5, 1500)
    path.write_bytes(b"tilT" + struct.pack("<HH8x", 16, 1))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.sketch", struct.pack("<5I", 0xC576A5CD, 5, 0, 0, 1) + stroke + points)
    return path


@TEXT_SUFFIXES
@pytest.mark.parametrize("seed", range(8))
def test_round_trip(suffix, seed, tmp_path):
    sketch = random_sketch(seed)
    write_sketch(sketch, tmp_path / f"a{suffix}")
    for read, written in zip(read_sketch(tmp_path / f"a{suffix}").strokes, sketch.strokes, strict=True):
        # OBJ writes a dot as a line of no length.
        np.testing.assert_array_equal(read[: len(written)], written)


def test_json_keeps_times_and_radii(tmp_path):
    sketch = random_sketch(0)
    sketch = replace(sketch, times=sketch.travel, radii=sketch.travel / 9)
    write_sketch(sketch, tmp_path / "a.json")
    read = read_sketch(tmp_path / "a.json")
    np.testing.assert_array_equal([read.times, read.radii], [sketch.times, sketch.radii])


def test_json_of_format_1_and_the_papers_list(tmp_path):
    stored = read_sketch(Path(__file__).parents[1] / "stored/sketch-1.json")
    assert stored.points.tolist() == [[0, 0, 0], [1, 2, 3]] and stored.radii.tolist() == [0.1, 0.2]
    (tmp_path / "a.json").write_text(json.dumps([stored.points.tolist()]))
    assert read_sketch(tmp_path / "a.json").points.tolist() == stored.points.tolist()


@TEXT_SUFFIXES
def test_files_as_people_save_them(suffix, tmp_path):
    clean, saved = tmp_path / f"a{suffix}", tmp_path / f"Stühl 椅子{suffix.upper()}"
    write_sketch(random_sketch(1), clean)
    saved.write_bytes(("\ufeff\r\n" + clean.read_text().replace(" ", " \t").replace("\n", " \r\n\r\n")).encode())
    np.testing.assert_array_equal(read_sketch(saved).points, read_sketch(clean).points)


def test_axes(tmp_path):
    (tmp_path / "a.obj").write_text("v 1 2 3\nv 0 0 0\nl -2 -1\n")
    (tmp_path / "a.curves").write_text("v 1\n+1 2 3\n")
    for name, up, point in (("obj", None, [1, -3, 2]), ("obj", "z", [1, 2, 3]), ("curves", "y", [1, -3, 2])):
        assert read_sketch(tmp_path / f"a.{name}", up).points[0].tolist() == point


def test_tilt(tmp_path, monkeypatch):
    sketch = read_sketch(write_tilt(tmp_path / "a.tilt"), up="z")
    np.testing.assert_allclose(sketch.points, [[0.1, 0.3, 0.2], [0.4, 0.6, 0.5]])
    np.testing.assert_allclose([sketch.times, sketch.radii], [[0.5, 1.5], [0.02, 0.01]])
    monkeypatch.setattr(archives, "MAX_UNZIPPED_BYTES", 50)
    with pytest.raises(VRSketchError, match="unzip to more"):
        read_sketch(tmp_path / "a.tilt")


def test_every_reference_sketch_reads(shared):
    paths = [path for path in shared.glob("sketches/*/*") if path.suffix in sketches.READABLE_SKETCHES]
    assert len(paths) > 40 and all(len(read_sketch(path).points) > 1 for path in paths)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.curves", b"", "no strokes"),
        ("a.curves", b"1 2 3\n", "line 1"),
        ("a.curves", b"v 2\n0 0 0\n1,5 2 3\n", "line 3"),
        ("a.curves", b"v 2\n0 0 0\nnan 2 3\n", "not a finite"),
        ("a.curves", "v 1\n0 0 0\n".encode("utf-16"), "UTF-8"),
        ("a.json", b"[[[0, 0", "not valid JSON"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.json", b'{"version": 99, "strokes": []}', "version"),
        ("a.json", b'[{"points": [[0, 0, 0]], "times": [1, 2]}]', "one number"),
        ("a.obj", b"v 0 0 0\nl 1 2\n", "does not exist"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "no polylines"),
        ("a.tilt", b"tilT", "damaged"),
        ("a.txt", b"", "must end in"),
    ],
    ids=range(13),
)
def test_bad_files_name_their_cause(name, content, words, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(VRSketchError, match=f"{name}: .*{words}"):
        read_sketch(tmp_path / name)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.curves").open("wb") as file:
        file.truncate(sketches.MAX_BYTES + 1)
    with pytest.raises(VRSketchError, match="limit"):
        read_sketch(tmp_path / "a.curves")


@pytest.mark.parametrize("suffix", [*sketches.WRITABLE_SKETCHES, ".tilt"])
def test_damaged_files_give_a_sketch_or_our_error(suffix, tmp_path):
    path, rng = tmp_path / f"a{suffix}", np.random.default_rng(0)
    write_tilt(path) if suffix == ".tilt" else write_sketch(random_sketch(3), path)
    clean = np.frombuffer(path.read_bytes(), np.uint8)
    for _ in range(200):
        damaged = clean[: rng.choice([len(clean), rng.integers(1, len(clean))])].copy()
        damaged[rng.integers(len(damaged), size=2)] = rng.integers(128, size=2)
        path.write_bytes(damaged.tobytes())
        with suppress(VRSketchError):
            sketch = read_sketch(path)
            assert np.isfinite(sketch.points).all() and sketch.counts.sum() == len(sketch.points)


@pytest.mark.parametrize(("suffix", "height_axis"), [(".ply", 2), (".stl", 2), (".obj", 1), (".glb", 1)])
@pytest.mark.parametrize("scale", [1e-5, 1e3])
def test_meshes_stand_upright_in_each_format(suffix, height_axis, scale, tmp_path):
    box = trimesh.creation.box(bounds=np.array([(0, 0, 0), (1, 2, 3)]) * scale)
    write_mesh(ours(box), tmp_path / f"a{suffix}")
    written = trimesh.load_mesh(tmp_path / f"a{suffix}")
    assert written.volume == pytest.approx(box.volume, rel=1e-5)
    assert written.bounds[1, height_axis] == pytest.approx(3 * scale)
    assert read_mesh(tmp_path / f"a{suffix}").vertices.max(axis=0) == pytest.approx(box.bounds[1])


def test_a_scene_is_read_with_all_its_objects_in_place(tmp_path):
    scene = trimesh.Scene()
    for x in (0, 5):
        scene.add_geometry(trimesh.creation.box(), transform=trimesh.transformations.translation_matrix((x, 0, 0)))
    scene.export(tmp_path / "a.glb")
    mesh = read_mesh(tmp_path / "a.glb")
    assert len(mesh.faces) == 24 and mesh.vertices[:, 0].max() == 5.5
