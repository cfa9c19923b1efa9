import numpy as np
import pytest

from geometry import random_sketch
from vrsketch import Sketch, VRSketchError
from vrsketch.geometry.chains import chain_edges
from vrsketch.geometry.drawing import Drawing
from vrsketch.models.default.prompt import MAX_TOKENS, make_prompt
from vrsketch.models.tokens import Kind, tokenize

SEEDS = pytest.mark.parametrize("seed", range(20))


@SEEDS
def test_resampling_keeps_ends_and_bounds_the_spacing(seed):
    sketch = random_sketch(seed)
    for before, after in zip(sketch.strokes, sketch.resample(0.3).strokes, strict=True):
        np.testing.assert_allclose(after[[0, -1]], before[[0, -1]], atol=1e-9)
        assert np.linalg.norm(np.diff(after, axis=0), axis=1).max() <= 0.3 * 1.001


def test_resampling_carries_times_and_radii():
    line = Sketch(np.array([(0, 0, 0), (2.0, 0, 0)]), np.array([2]), np.array([0, 4.0]), np.array([1, 3.0])).resample(1)
    assert line.times.tolist() == [0, 2, 4] and line.radii.tolist() == [1, 2, 3]


@SEEDS
def test_cutting_and_reordering_keep_the_ink(seed):
    sketch, rng = random_sketch(seed), np.random.default_rng(seed)
    order = rng.permutation(len(sketch))
    reverse = rng.random(len(sketch)) < 0.5
    for taken, index, backwards in zip(sketch.take(order, reverse).strokes, order, reverse, strict=True):
        np.testing.assert_array_equal(taken, sketch.strokes[index][:: -1 if backwards else 1])
    mask = rng.random(len(sketch.points)) < 0.5
    assert sketch.cut(mask).travel[-1] == pytest.approx(sketch.travel[-1])
    kept_steps = sketch.steps[mask & np.roll(mask, 1)]
    assert sketch.keep(mask).lengths.sum() == pytest.approx(np.linalg.norm(kept_steps, axis=1).sum())


@SEEDS
def test_chaining_uses_each_edge_once(seed):
    rng = np.random.default_rng(seed)
    edges = rng.integers(25, size=(25, 2))
    chains = chain_edges(np.arange(25).repeat(3).reshape(-1, 3), edges).strokes
    found = [sorted(chain[i : i + 2, 0]) for chain in chains for i in range(len(chain) - 1)]
    assert sorted(found) == sorted(np.sort(edges).tolist())


@pytest.mark.parametrize("stroke", [[1, 2, 3], [[1, 2]], [[1, 2, 3], [1, 2]], "abc", None])
def test_a_malformed_stroke_is_named(stroke):
    with pytest.raises(VRSketchError, match="stroke 2"):
        Sketch.from_strokes([[[0, 0, 0]], stroke])


def test_tokens_follow_the_paper():
    sketch = Sketch.from_strokes([[(1, 1, 1), (2, 2, 2)], [(3, 3, 3)]])
    tokens = tokenize(sketch, masked=np.array([False, True, False]))
    assert tokens.kind.tolist() == [Kind.POINT, Kind.MASK, Kind.SEP, Kind.POINT, Kind.SEP, Kind.EOS]
    assert tokens.stroke.tolist() == [1, 1, 1, 2, 2, 2]
    assert tokens.point.tolist() == [1, 2, 3, 1, 2, 3]
    assert tokens.xyz[:, 0].tolist() == [1, 0, 0, 3, 0, 0]


def test_a_long_sketch_has_bounded_tokens_and_all_its_ink():
    starts = np.random.default_rng(0).uniform(-1, 0.7, (1000, 1, 3))
    prompt = make_prompt(
        Drawing(Sketch.from_strokes(starts + np.linspace((0, 0, 0), (0.3, 0, 0), 100))), finished=False
    )
    assert len(prompt.tokens.kind) <= MAX_TOKENS and Kind.MASK in prompt.tokens.kind
    assert prompt.ink[:, 1, 0].sum() == pytest.approx(300, rel=1e-3)
