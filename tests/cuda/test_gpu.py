import json
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from scipy.spatial import KDTree

import vrsketch
from first_minute import SKETCHES
from host import Job, done, started
from vrsketch import Options, Sketch
from vrsketch.models.default.sampler import DefaultModel
from vrsketch.models.device import computing_in
from vrsketch.models.load import load_model
from vrsketch.models.paper import release
from vrsketch.models.paper.network import PaperArchitecture, PaperNetwork
from vrsketch.models.paper.sampler import PaperModel, simplified_to_fit, to_tokens
from vrsketch.models.tokens import TokenBatch
from vrsketch.pipeline import make_mesh
from vrsketch_training.cli import train

pytestmark = pytest.mark.cuda

TABLE = Sketch.from_strokes(SKETCHES["table"])
EXAMPLES = [vrsketch.read_sketch(path) for path in sorted(Path(__file__).parents[2].glob("examples/*.curves"))]


def gap(one, other):
    """Within this share of the size lie 99% of either surface's vertices from the other's. A cell is 0.009."""
    gaps = [KDTree(a.vertices).query(b.vertices)[0] for a, b in ((one, other), (other, one))]
    return max(np.quantile(side, 0.99) for side in gaps) / np.ptp(one.vertices, axis=0).max()


def is_closed(mesh):
    edges = np.stack([mesh.faces, np.roll(mesh.faces, 1, axis=1)], axis=-1).reshape(-1, 2)
    return sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())


@pytest.mark.parametrize(
    "options", [{}, {"preview": True}, {"seed": 3}, {"symmetry": "x"}, {"finished": False}], ids=str
)
def test_meshes_are_those_of_the_cpu(gpu, options):
    on_cpu, on_gpu = ([vrsketch.generate(s, device=device, **options) for s in EXAMPLES] for device in ("cpu", gpu))
    assert all(map(is_closed, on_gpu))
    gaps = list(map(gap, on_cpu, on_gpu))
    assert max(gaps) < (0.02 if options.get("preview") else 0.01), gaps


def test_a_seed_fixes_the_mesh(gpu):
    first, second = (vrsketch.generate_variations(EXAMPLES[1], range(3), device=gpu) for _ in range(2))
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one.vertices, other.vertices)
        np.testing.assert_array_equal(one.faces, other.faces)
    assert not np.array_equal(first[1].vertices, first[2].vertices)


def test_graphs_are_replayed_for_new_sketches_and_change_nothing(gpu, monkeypatch):
    vrsketch.generate(TABLE, device=gpu)
    replays, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: (replays.append(id(graph)), replay(graph))[1])
    monkeypatch.setattr(torch.cuda.CUDAGraph, "capture_begin", lambda *_, **__: pytest.fail("recorded again"))
    kept = load_model(device=gpu)
    replayed = [make_mesh(kept, sketch, Options()) for sketch in EXAMPLES]
    assert len(replays) >= len(EXAMPLES)
    replays.clear()
    plain = [make_mesh(DefaultModel(kept.network, kept.device), sketch, Options()) for sketch in EXAMPLES]
    assert not replays and max(map(gap, plain, replayed)) < 0.005


def test_memory_is_level_while_a_drawing_grows(gpu):
    def draw():
        for count in range(1, len(EXAMPLES[1]) + 1):
            vrsketch.generate(EXAMPLES[1].take(np.arange(count)), device=gpu, preview=True)
        return torch.cuda.memory_allocated()

    assert -(2**20) < draw() - draw() < 2**20


def test_out_of_memory_the_cpu_takes_over_and_later_the_gpu_works_again(gpu):
    on_cpu = vrsketch.generate(TABLE, device="cpu")
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        with pytest.warns(UserWarning, match="CPU is used.*out of memory"):
            np.testing.assert_array_equal(vrsketch.generate(TABLE).vertices, on_cpu.vertices)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*CPU is used")
        assert gap(on_cpu, vrsketch.generate(TABLE)) < 0.01


def test_the_worker_takes_the_gpu(gpu):
    with started("auto") as worker:
        jobs = [done(worker, Job(TABLE, Options(preview=preview))) for preview in (True, False)]
        assert [job.error for job in jobs] == [None, None]
        assert (worker.device, worker.notice) == (gpu, None)
    assert gap(vrsketch.generate(TABLE, device=gpu), jobs[1].result) < 0.005


def test_a_short_training_run_learns_and_resumes(gpu, tmp_path):
    options = ["-o", str(tmp_path), "--size", "tiny", "--batch-size", "4", "--workers", "2", "--device", gpu]
    for steps in ("50", "60"):
        result = CliRunner().invoke(train, [*options, "--steps", steps], catch_exceptions=False)
        assert f"step {steps} of {steps}" in result.output
    rows = map(json.loads, (tmp_path / "stats.jsonl").read_text().splitlines())
    losses = [row["validation/coarse"] for row in rows if "validation/coarse" in row]
    assert losses[-1] < 0.8 * losses[0]
    assert load_model(tmp_path, "cpu").device.type == "cpu"


@torch.inference_mode()
def test_the_papers_model_predicts_what_it_does_on_the_cpu(gpu):
    torch.manual_seed(0)
    network = PaperNetwork(PaperArchitecture(token_width=32, token_depth=2, unet_width=32, vqvae_width=4)).eval()
    # Its last layers start at zero, which would agree anywhere.
    for weight in network.parameters():
        weight += 0.02 * torch.randn_like(weight)
    tokens = TokenBatch.pack([to_tokens(simplified_to_fit(TABLE), Options())])
    latent, timestep = torch.randn(1, *release.LATENT), torch.tensor([501])
    exact = network.predict_noise(latent, timestep, network.encode(tokens))

    model = PaperModel(network, torch.device(gpu)).lean()
    with computing_in(model.precision, model.device):
        context = network.encode(tokens.to(model.device))
        quick = network.predict_noise(latent.to(gpu), timestep.to(gpu), context).float().cpu()
        field = model.decode(model.sample(context, latent.to(gpu), steps=2))
    assert (quick - exact).norm() < 0.05 * exact.norm()
    assert np.isfinite(field.values).all()
