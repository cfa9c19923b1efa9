"""What a CUDA graph needs of the denoiser is checked on any machine. The graph itself is tested in `cuda`."""

import copy

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import vrsketch
from first_minute import SKETCHES
from vrsketch.geometry.drawing import Drawing
from vrsketch.models.default.cuda_graphs import ReplayedDenoiser
from vrsketch.models.default.denoiser import Context
from vrsketch.models.default.prompt import PromptBatch, make_prompt
from vrsketch.models.default.raster import rasterise
from vrsketch.models.load import load_model, load_network


class Devices(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.seen |= {leaf.device.type for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)}
        return operation(*args, **kwargs or {})


def test_a_warm_denoiser_neither_reads_values_nor_takes_any_from_the_host():
    network = load_network(None)
    prompts = PromptBatch.of([make_prompt(Drawing(vrsketch.Sketch.from_strokes(SKETCHES["table"])))])
    context = network.encode(prompts, rasterise(prompts))
    # Meta tensors have no values, so reading one is an error.
    denoiser, context = copy.deepcopy(network.denoiser).to("meta"), Context(*(part.to("meta") for part in context))
    inputs = torch.empty(1, 32, 32, 32, device="meta"), torch.empty(1, device="meta"), context
    denoiser(*inputs)
    with Devices() as devices:
        denoiser(*inputs)
    assert devices.seen == {"meta"}


def test_one_recording_serves_all_sketches_though_it_reuses_its_buffers(monkeypatch):
    recorded = []

    def record(function, inputs):
        outputs = function(*inputs)
        recorded.append(function)

        def replay(*given):
            for buffer, value in zip(tree_leaves(inputs), tree_leaves(given), strict=True):
                buffer.copy_(value)
            return [buffer.copy_(value) for buffer, value in zip(outputs, function(*inputs), strict=True)]

        return replay

    plain = {name: vrsketch.generate(SKETCHES[name], device="cpu") for name in ("table", "line")}
    generator = load_model(device="cpu")
    monkeypatch.setattr(torch.cuda, "make_graphed_callables", record)
    denoiser = generator.network.denoiser
    monkeypatch.setattr(generator, "replays", {denoiser: ReplayedDenoiser(denoiser)})
    for name, mesh in plain.items():
        np.testing.assert_array_equal(vrsketch.generate(SKETCHES[name], device="cpu").vertices, mesh.vertices)
    assert len(recorded) == 1
