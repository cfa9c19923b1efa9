"""The network's code, with random weights, and its files."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import ndimage

import vrsketch
from first_minute import SKETCHES, ring
from geometry import EXAMPLES
from vrsketch import Sketch
from vrsketch.geometry.drawing import Drawing
from vrsketch.geometry.frame import Frame
from vrsketch.models.ddim import ddim
from vrsketch.models.default.architecture import Architecture
from vrsketch.models.default.grids import fold, splat
from vrsketch.models.default.network import Network
from vrsketch.models.default.prompt import PromptBatch, make_prompt
from vrsketch.models.default.raster import rasterise
from vrsketch.models.default.refiner import cut_cells, cut_ink
from vrsketch.models.default.sampler import DefaultModel
from vrsketch.models.load import load_network, save_network

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def chair():
    return vrsketch.read_sketch(EXAMPLES / "chair.curves")


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    small = Architecture(32, 1, (16, 32, 32), 1, 8, 8)
    return Network(Architecture(32, 1, (32, 32, 32), 1, 8, 8, attention=1, draft=small)).requires_grad_(False)


def read(network, drawing):
    prompts = PromptBatch.of([make_prompt(drawing)])
    raster = rasterise(prompts)
    return raster, network.encode(prompts, raster)


def refined(network, features, raster, corner, size):
    corner = torch.tensor([corner])
    return network.refiner(cut_cells(features, corner, size), *cut_ink(raster, corner, size))


def test_the_encoder_sees_order(network, chair):
    forward, backward = (
        read(network, Drawing(chair.take(order)))[1] for order in (np.arange(len(chair)), np.arange(len(chair))[::-1])
    )
    assert torch.allclose(forward.ink, backward.ink, atol=1e-4)
    assert not torch.allclose(forward.placed_tokens, backward.placed_tokens, atol=1e-2)


def test_a_small_box_refines_as_a_large_one(network, chair):
    raster, _ = read(network, Drawing(chair, {0: chair, 2: chair}))
    features = torch.randn(1, 32, 32, 32, 8, generator=torch.Generator().manual_seed(0))
    large = refined(network, features, raster, (6, 6, 20), (10, 10, 12))
    small = refined(network, features, raster, (8, 9, 26), (4, 4, 4))
    torch.testing.assert_close(small, large[:, 8:23, 12:27, 24:39], atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_splatting_is_the_transpose_of_interpolation(seed):
    rng, size = np.random.default_rng(seed), (4, 6, 8)
    at, values, grids = rng.uniform(-2, 9, (2, 100, 3)), rng.random((2, 100, 1)), rng.random((2, *size))
    arguments = (*map(torch.from_numpy, (at, values)), size)
    found = [
        ndimage.map_coordinates(grid, a.T, order=1, mode="grid-constant") for grid, a in zip(grids, at, strict=True)
    ]
    assert (splat(*arguments)[..., 0].numpy() * grids).sum() == pytest.approx((found * values[..., 0]).sum())
    torch.testing.assert_close(splat(*arguments, block=2), fold(splat(*arguments)))


@pytest.mark.parametrize("plane", [-0.1, 0.0, 0.23])
def test_the_mirror_plane_is_found(network, chair, plane):
    points = Frame.around(chair.points).to_model(chair.points) + (plane, 0, 0)
    raster, _ = read(network, Drawing(chair.moved(points)))
    marks, (across_x, across_y) = raster.marks[0], raster.mirrored_marks[0].chunk(2)
    assert float(marks[0, 0] + across_x[0, 0]) / 2 == pytest.approx(plane, abs=0.01)
    assert across_x[:, 3].sum() > 0.9 * marks[:, 3].sum() > 2 * across_y[:, 3].sum()


def test_a_view_is_filled_across_a_gap_and_its_hole_is_found():
    outline, hole = ring(0.9, 0)[:-1], ring(0.3, 0)
    prompt = make_prompt(Drawing(Sketch.from_strokes([]), {2: Sketch.from_strokes([outline * (1, 0.9, 1), hole])}))
    whole = prompt.flats[2][..., 1]
    assert whole[64, 64] < 0 and whole[64, 95] < 0 < whole[5, 5]
    closed = make_prompt(Drawing(Sketch.from_strokes([]), {2: Sketch.from_strokes([ring(0.9, 0), hole])}))
    assert closed.flats[2][64, 95, 2] < 0 < closed.flats[2][64, 64, 2]


def test_a_compact_file_is_small_and_close(network, tmp_path):
    save_network(network, tmp_path / "model.safetensors")
    loaded = load_network(tmp_path)
    assert loaded.architecture.draft.refiner_width == 8
    for before, after in zip(network.parameters(), loaded.parameters(), strict=True):
        assert (before - after).abs().max() <= before.abs().max() / 250
    assert (tmp_path / "model.safetensors").stat().st_size < 1.7 * sum(map(torch.numel, network.parameters()))


@torch.no_grad()
def test_a_model_of_version_1_gives_what_it_gave():
    network, table = load_network(STORED / "model-1.safetensors"), Sketch.from_strokes(SKETCHES["table"])
    raster, context = read(network, Drawing(table.moved(table.points - (0, 0, 0.5))))
    estimate = network.denoiser(torch.linspace(-1, 1, 32**3).view(1, 32, 32, 32), torch.tensor([2.0]), context)
    fine = refined(network, estimate.features, raster, (26, 20, 20), (4, 4, 4))
    stored = json.loads((STORED / "model-1.outputs.json").read_text())
    np.testing.assert_allclose(estimate.median[0, 3::8, 7::8, 6::8].flatten(), stored["coarse"], atol=3e-4)
    np.testing.assert_allclose(fine[0, ::4, ::4, ::4].flatten(), stored["fine"], atol=3e-4)
    assert not DefaultModel(network, torch.device("cpu")).reads_views


def test_ddim_follows_the_exact_flow_of_a_gaussian():
    noise = torch.linspace(-2, 2, 5)
    sigmas = np.geomspace(200, 0.01, 800).tolist()
    result = ddim(lambda x, step: x * 4 / (4 + sigmas[step] ** 2), 200 * noise, sigmas)
    torch.testing.assert_close(result, 2 * noise, rtol=0.01, atol=1e-6)
