import tarfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import torch

from vrsketch import VRSketchError
from vrsketch.assembly import execute, parse, run, to_text

TABLE = """
Assembly Program_0 {
    bbox = Cuboid(2, 1, 1.2, True)
    top = Cuboid(2, 0.1, 1.2, True)
    side = Cuboid(0.1, 0.9, 1, True)
    attach(side, bbox, 0.5, 0, 0.5, 0.1, 0, 0.5)
    attach(top, side, 0.1, 0, 0.5, 0.5, 1, 0.5)
    reflect(side, X)
}
Assembly side {
    bbox = Cuboid(0.1, 0.9, 1, True)
    leg = Cuboid(0.05, 0.7, 0.1)
    attach(leg, bbox, 0.5, 0, 0.5, 0.3, 0, 0.1)
    attach(leg, bbox, 0.5, 1, 0.5, 0.7, 1, 0.2)
    translate(leg, Z, 2, 0.7)
}
"""
FLAT = "bbox = Cuboid(1, 1, 1)\na = Cuboid(1, 1, 1)\n"


def test_a_table():
    corners = execute(TABLE)
    assert corners.shape == (7, 8, 3)
    np.testing.assert_allclose(corners[0, [0, 7]], [(1, 0.5, 0.6), (-1, 0.4, -0.6)], atol=1e-9)
    np.testing.assert_allclose(corners[4:].mean(axis=1), corners[1:4].mean(axis=1) * (-1, 1, 1), atol=1e-9)
    assert execute(TABLE.replace("0.1, 0.9, 1,", "0.1, 1.4, 1,"))[0, 0, 1] == pytest.approx(1)


def test_printing_and_saving_change_nothing():
    def without_lines(program):
        return [[replace(statement, line=0) for statement in block] for block in program.blocks.values()]

    for text in (to_text(parse(TABLE)), "\ufeff" + TABLE.replace(")\n", "),\t# note\r\n\r\n")):
        assert without_lines(parse(text)) == without_lines(parse(TABLE))


def test_gradients_reach_every_block_and_its_mirror_image():
    program = parse(TABLE)

    def corners(numbers):
        leaves = run(program.with_parameters(numbers))
        return torch.stack([value for leaf in leaves for corner in leaf.corners()[::7] for value in corner])

    start = torch.tensor(program.parameters(), dtype=torch.float64)
    # Away from the bounds of the clamps, where one-sided and central differences disagree.
    start = (
        start * 0.97 + 0.01 + 0.01 * torch.rand(len(start), generator=torch.Generator().manual_seed(0))
    ).requires_grad_()
    assert torch.autograd.gradcheck(corners, start, fast_mode=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("a = Cuboid(1, 1, 1)", "line 1: .*bbox"),
        (FLAT + "attach(a, b, 0, 0, 0, 0, 0, 0)", "line 3: 'b' has not"),
        (FLAT + "reflect(bbox, X)", "line 3: bbox cannot"),
        (FLAT + "reflect(a, X); reflect(a, Z)", "line 3: 'reflect.a, Z.' follows"),
        (FLAT + "reflect(a, W)", "line 3: .*X, Y, Z"),
        (FLAT + "a = Cuboid(1, 1, 1)", "line 3: .*already"),
        (FLAT + "b = Cuboid(1, nan, 1)", "line 3: numbers"),
        (FLAT + "translate(a, X, 5000, 1)", "line 3: .*copies"),
        (FLAT + "translate(a, X, 1000, 1)\n" * 11, "line 12: .*limit"),
        ("Assembly a {\n" + FLAT + "}", "nesting"),
        ("Assembly b {\n" + FLAT, "without a '}'"),
    ],
    ids=range(12),
)
def test_errors_give_the_line(text, words):
    with pytest.raises(VRSketchError, match=words):
        execute(text)


def test_damaged_programs_run_or_give_our_error():
    rng, ran = np.random.default_rng(0), 0
    for _ in range(500):
        letters = list(TABLE)
        letters[rng.integers(len(letters))] = rng.choice([*"0019-,.(){}= \nXe", ""])
        with suppress(VRSketchError):
            assert np.isfinite(execute("".join(letters))).all()
            ran += 1
    assert 50 < ran < 450


@pytest.mark.parametrize("prefix", ["", "stress_"])
def test_the_authors_interpreter_agrees(shared, prefix):
    oracle = dict(np.load(shared / "shapeassembly/oracle.npz"))
    texts = oracle["stress_text"]
    if not prefix:
        with tarfile.open(shared / "shapeassembly/programs.tar.xz") as archive:
            files = {
                m.name.partition("data/")[2]: archive.extractfile(m).read().decode() for m in archive if m.isfile()
            }
        texts = [files[f"{name}.txt"] for name in oracle["names"]]
    wanted = np.split(oracle[f"{prefix}corners"], oracle[f"{prefix}offsets"][1:-1])
    wrong = [
        index
        for index in np.flatnonzero(~oracle[f"{prefix}fragile"])
        if np.abs(execute(str(texts[index])) - wanted[index]).max() > 1e-3 * max(1, np.abs(wanted[index]).max())
    ]
    assert not wrong
