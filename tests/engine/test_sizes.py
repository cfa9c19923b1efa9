"""A CPU refines a few tight boxes, and a GPU pads all to a few sizes. Both ways are run on the CPU here."""

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import vrsketch
from geometry import EXAMPLES, distance
from vrsketch.models.default.boxes import tight_boxes
from vrsketch.models.load import load_model

CHAIR = vrsketch.read_sketch(EXAMPLES / "chair.curves")


class Sizes(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func in (torch.conv3d, torch.mkldnn_convolution, torch.nn.functional.linear, torch.Tensor.norm):
            self.seen.add(args[0].shape)
        return func(*args, **kwargs or {})


@pytest.mark.parametrize("seed", range(10))
def test_boxes_cover_each_cell_once(seed):
    rng, needed, covered = np.random.default_rng(seed), np.zeros((32,) * 3, bool), np.zeros((32,) * 3, int)
    for corner in rng.integers(32, size=(1 + seed, 3)):
        needed[*map(slice, corner, corner + rng.integers(1, 12, 3))] = True
    for low, high in tight_boxes(np.argwhere(needed)):
        covered[*map(slice, low, high)] += 1
    assert covered.max() == 1 and covered[needed].all()


def test_the_air_under_a_table_is_left_out():
    needed = np.zeros((30,) * 3, bool)
    needed[..., -4:] = needed[np.ix_(*[[0, 1, 2, -3, -2, -1]] * 2)] = True
    assert sum((high - low).prod() for low, high in tight_boxes(np.argwhere(needed))) < needed.size / 3


@pytest.mark.parametrize("options", [{}, {"symmetry": "x", "preview": True}], ids=str)
def test_padding_gives_the_same_mesh(options, monkeypatch):
    tight = vrsketch.generate(CHAIR, device="cpu", **options)
    monkeypatch.setattr(load_model(device="cpu"), "pads", True)
    padded = vrsketch.generate(CHAIR, device="cpu", **options)
    gaps = np.concatenate([distance(padded.vertices, tight), distance(tight.vertices, padded)])
    assert np.quantile(gaps, 0.99) < 0.003 * np.ptp(CHAIR.points, axis=0).max()


def test_with_padding_a_growing_drawing_needs_no_new_sizes(monkeypatch):
    monkeypatch.setattr(load_model(device="cpu"), "pads", True)
    seen = []
    for count in (len(CHAIR) // 2, len(CHAIR)):
        with Sizes() as sizes:
            vrsketch.generate(CHAIR.take(np.arange(count)), device="cpu", preview=True)
        seen.append(sizes.seen)
    assert seen[0] and seen[0] == seen[1]
