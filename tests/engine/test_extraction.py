import json

import numpy as np
import pytest
import trimesh

from furniture import box, chair, heap, mismatch, table
from vrsketch import VRSketchError
from vrsketch.assembly.boxes import Boxes
from vrsketch.assembly.contacts import nearest_points, touching
from vrsketch.assembly.extract.builder import extract_parts
from vrsketch.assembly.extract.checks import bodies, f_score, fault_of, is_rooted, is_stable
from vrsketch.assembly.extract.part_graphs import read_part_graph
from vrsketch.assembly.extract.tree import Group
from vrsketch.assembly.files import read_parts
from vrsketch.assembly.jacobian import boxes_of
from vrsketch.formats.conventions import Y_UP


def extracted(boxes):
    return extract_parts(Group.flat(boxes))[0]


def test_a_chair_comes_back_with_its_symmetries():
    parts = extracted(chair())
    assert len(parts.boxes()) == len(chair()) and mismatch(parts.boxes(), chair()) < 0.005
    statements = [statement for block in parts.program.blocks.values() for statement in block]
    assert [s.copies for s in statements if s.command == "translate" and s.choice == 0] == [3]
    assert sum(s.command == "Cuboid" for s in statements) <= 9 and "reflect(Program_1, X)" in parts.text
    assert np.linalg.norm(parts.program.size) == pytest.approx(2, abs=0.01) and fault_of(parts.program) is None


def test_a_shelf_between_two_sides_is_squeezed():
    sides = box((-1, 0, 1), (0.1, 1, 2)), box((1, 0, 1), (0.3, 1, 2))
    assert "squeeze(" in extracted(Boxes.join([*sides, box((-0.05, 0, 1.2), (1.8, 0.9, 0.1))])).text


def test_hidden_ends_and_hidden_boxes_go():
    top, leg = box((0, 0, 1), (2, 2, 0.4)), box((0, 0, 0.55), (0.2, 0.2, 1.1))
    made = extracted(Boxes.join([top, leg, box((0.5, 0.5, 1), (0.1, 0.1, 0.1))])).boxes()
    assert mismatch(made, Boxes.join([top, box((0, 0, 0.4), (0.2, 0.2, 0.8))])) < 0.01


@pytest.mark.parametrize("seed", range(40))
def test_any_heap_of_boxes_is_reproduced_in_one_piece(seed):
    parts, tidy = extract_parts(Group.flat(heap(seed)))
    made = boxes_of(parts.program)
    assert len(made) == len(tidy) and mismatch(made, tidy) < 0.06 and len(bodies(made)) == 1


@pytest.mark.parametrize("seed", range(20))
def test_contacts_and_gaps_agree_with_dense_samples(seed):
    rng = np.random.default_rng(seed)
    pair = Boxes.join(box(rng.normal(0, 0.4, 3), rng.uniform(0.1, 1, 3), rng.normal(size=3)) for _ in range(2))
    meshes = [trimesh.Trimesh(pair[index].mesh().vertices, pair[index].mesh().faces) for index in (0, 1)]
    assert all(mesh.is_volume for mesh in meshes)
    sampled = max(min(pair[1 - index].distances(pair[index].sample(50_000, rng)).min() for index in (0, 1)), 0)
    gaps = nearest_points(pair)[0]
    assert min(gaps[0, 1], gaps[1, 0]) == pytest.approx(sampled, abs=0.015)
    assert touching(pair, 0)[0, 1] == (sampled == 0)


def test_rooted_and_stable():
    def judged(boxes):
        upright = boxes.transformed(Y_UP)
        return is_rooted(upright), is_stable(upright)

    assert judged(table()) == (True, True)
    assert judged(table()[:3]) == (True, False)
    assert judged(Boxes.join([table(), box((0, 0, 2), (1, 1, 0.1))])) == (False, False)


def test_a_perfect_fit_scores_about_90():
    points = chair().sample(10_000, np.random.default_rng(5))
    assert f_score(chair(), points) == pytest.approx(90, abs=1.5)
    assert f_score(table(1, 1), points) < 82


def test_a_part_graph_keeps_its_hierarchy(command, tmp_path):
    def leaf(part):
        upright = part.transformed(Y_UP)
        return {"label": "part", "box": [*upright.centres[0], *upright.sizes[0], *upright.frames[0, :2].ravel()]}

    graph = {"children": [{"children": [leaf(table()[0])]}, {"children": [leaf(table()[i]) for i in range(1, 5)]}]}
    (tmp_path / "table.json").write_text(json.dumps(graph), "utf-8-sig")
    command("assembly", "extract", tmp_path / "table.json", "-o", tmp_path, "--strict")
    parts = read_parts(tmp_path / "table.txt")
    assert len(parts.program.blocks) == 2 and mismatch(parts.boxes(), table()) < 0.005


def test_strict_extraction_names_the_fault(command, tmp_path):
    floating = Boxes.join([chair(), box((0, 0, 3), (1, 1, 0.1))])
    (tmp_path / "boxes.json").write_text(json.dumps(floating.corners.tolist()))
    arguments = "assembly", "extract", tmp_path / "boxes.json", "-o", tmp_path, "--up", "z"
    assert "a part floats" in command(*arguments, "--strict", status=1).stderr
    command(*arguments)
    assert mismatch(read_parts(tmp_path / "boxes.txt").boxes(), floating) < 0.01


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", "7", '"a"', "[[1, 2]]", "[" * 5000, str([[0] * 12]), '[{"box": [1e999]}]']
)
def test_bad_part_graphs(text, tmp_path):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(VRSketchError, match=r"bad\.json"):
        read_part_graph(tmp_path / "bad.json")


def test_real_part_graphs(shared):
    paths = sorted(shared.glob("shapeassembly/partgraphs/*/*.json"))
    results = [extract_parts(read_part_graph(path)) for path in paths]
    assert sum(fault_of(parts.program, boxes) is None for parts, boxes in results) >= 0.9 * len(paths) > 0
