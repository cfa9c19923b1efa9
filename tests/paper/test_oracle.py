"""Every stage against the outputs of the authors' own networks, under weights that are rebuilt from a rule."""

import json
import zlib

import numpy as np
import pytest
import torch

import vrsketch
from geometry import solid
from vrsketch import Sketch, VRSketchError
from vrsketch.models.paper import release
from vrsketch.models.paper.network import read_checkpoint
from vrsketch.models.paper.sampler import PaperModel
from vrsketch.models.paper.unet import Context
from vrsketch.models.tokens import Kind, TokenBatch, tokenize

pytestmark = pytest.mark.paper


def synthetic_weight(name, shape):
    u = 2 * np.random.RandomState(zlib.crc32(name.encode())).random_sample(int(np.prod(shape))) - 1
    if name.endswith(".bias"):
        values = 0.1 * u
    elif len(shape) == 1:
        values = 1 + 0.1 * u
    elif name.endswith("quantize.embedding.weight"):
        values = 12 * u**3
    elif name.endswith(("_token_index", ".pe")):
        values = u
    else:
        values = u * (2 if name.endswith("attn2.to_q.weight") else 1) * np.sqrt(3 / (len(u) / shape[0]))
    return torch.from_numpy(values.astype(np.float32).reshape(shape))


@pytest.fixture(scope="module")
def oracle(shared):
    return dict(np.load(shared / "paper/oracle.npz"))


@pytest.fixture(scope="module")
def checkpoint(shared, oracle, tmp_path_factory):
    keys = json.loads((shared / "paper/checkpoint_keys.json").read_text())
    groups = {g: {key: synthetic_weight(f"{g}.{key}", keys[g][key]["shape"]) for key in keys[g]} for g in keys}
    sums = [tensor.double().sum() for group in groups.values() for tensor in group.values()]
    np.testing.assert_allclose(sums, oracle["weight_sums"], atol=1e-6, rtol=0)
    groups["df"] = {f"module.{key}": tensor for key, tensor in groups["df"].items()}
    path = tmp_path_factory.mktemp("paper") / "df_epoch_best_multicls.pth"
    torch.save({**groups, "global_step": 7}, path)
    del groups
    yield path
    path.unlink()


@pytest.fixture(scope="module")
def network(checkpoint):
    return read_checkpoint(checkpoint).requires_grad_(False)


@pytest.fixture(scope="module")
def raw(oracle):
    return Sketch(oracle["raw_points"], oracle["raw_lengths"])


def tokens_of(raw, tolerance=0.5):
    return release.fit_length(tokenize(release.normalise(release.simplify(raw, tolerance))))


def close(found, wanted, tolerance):
    np.testing.assert_allclose(np.asarray(found), wanted, atol=tolerance, rtol=0)


def test_preprocessing(shared, oracle, raw):
    chair = vrsketch.read_sketch(shared / "sketches/vrsketch2shape/office_chair.curves")
    close(chair.points @ release.AXES, oracle["raw_points"], 0)
    simple = release.simplify(raw)
    close(simple.counts, oracle["simplified_lengths"], 0)
    close(simple.points, oracle["simplified_points"], 0)
    close(release.normalise(simple).points, oracle["normalised_points"], 1e-12)


@pytest.mark.parametrize(("prefix", "tolerance"), [("tok", 0.5), ("long_tok", 0.01)])
def test_tokens(oracle, raw, prefix, tolerance):
    tokens = tokens_of(raw, tolerance)
    flags = {"valid": tokens.kind != Kind.PAD, "is_sep": tokens.kind == Kind.SEP, "is_eos": tokens.kind == Kind.EOS}
    close(tokens.xyz, oracle[f"{prefix}_xyz"], 1e-7)
    for name, found in {"stroke": tokens.stroke, "point": tokens.point, **flags}.items():
        np.testing.assert_array_equal(found, oracle[f"{prefix}_{name}"])


def test_encoder(oracle, raw, network):
    tokens = TokenBatch.pack([tokens_of(raw)])
    close(network.cond_model.embed(tokens)[0, ::8, ::4], oracle["embedding_sub"], 1e-4)
    close(network.encode(tokens).rows[0], oracle["context_rows"], 1e-4)
    close(network.cond_model(tokens)[0], oracle["context_rows"][np.arange(1200).clip(max=794)], 1e-4)
    close(network.encode(TokenBatch.pack([tokens_of(raw, 0.01)])).rows[0, ::8, ::4], oracle["long_context_sub"], 1e-4)
    masked = torch.from_numpy(oracle["masked_flags"].astype(bool))
    tokens.kind[0, masked], tokens.xyz[0, masked] = Kind.MASK, 0
    close(network.cond_model(tokens)[0, ::8, ::4], oracle["masked_context_sub"], 1e-4)


def test_schedule(oracle):
    close(release.ALPHA_BAR, oracle["alpha_bar"], 1e-7)
    for steps in (4, 100):
        assert release.timesteps(steps) == oracle[f"ddim{steps}_timesteps"].tolist()
    assert max(release.timesteps(3)) == 999


@pytest.mark.parametrize("folded", [True, False])
def test_unet(oracle, raw, network, folded):
    tokens, taps = TokenBatch.pack([tokens_of(raw)]), {}
    context = network.encode(tokens) if folded else Context(network.cond_model(tokens))
    hooks = [
        block.register_forward_hook(lambda _, __, result, key=key: taps.update({key: result.flatten()[::997]}))
        for name, block in network.df[0].named_modules()
        if (key := "tap_" + name.replace(".", "_")) in oracle
    ]
    noise = network.predict_noise(torch.from_numpy(oracle["noise"])[None], torch.tensor([751]), context)
    for hook in hooks:
        hook.remove()
    close(noise[0], oracle["eps_t751"], 1e-4)
    assert len(taps) == 19
    for key, found in taps.items():
        close(found, oracle[key], 5e-4)


def test_ddim(oracle, raw, network):
    context = network.encode(TokenBatch.pack([tokens_of(raw)]))
    latent = PaperModel(network, torch.device("cpu")).sample(context, torch.from_numpy(oracle["noise"])[None], 4)
    close(latent[0], oracle["ddim4_latent"], 5e-4)


def test_vqvae(oracle, network):
    vqvae = network.vqvae
    codes = vqvae.nearest_codes(torch.from_numpy(oracle["ddim4_latent"])[None])
    assert np.mean(codes.numpy().ravel() == oracle["vq_indices"].ravel()) >= 0.998
    stored = torch.from_numpy(oracle["vq_indices"].astype(np.int64)).view(1, 16, 16, 16)
    close(vqvae.decode(vqvae.look_up(stored))[0, 0, ::3, ::3, ::3], oracle["sdf_sub"], 2e-4)
    nodes = (np.moveaxis(np.indices((64, 64, 64)), 0, -1) - 31.5) / 32
    sphere = (np.linalg.norm(nodes - (0.1, -0.2, 0.05), axis=-1) - 0.5).clip(-0.2, 0.2)
    latent = vqvae.encode(torch.from_numpy(sphere).float()[None, None])
    close(latent[0], oracle["sphere_latent"], 2e-4)
    assert np.mean(vqvae.nearest_codes(latent).numpy().ravel() == oracle["sphere_indices"].ravel()) >= 0.998


def test_the_checkpoint_generates_on_the_sketch(checkpoint, raw):
    sketch = raw.moved(raw.points * 1e-3 + 5)
    mesh = vrsketch.generate(sketch, model=checkpoint, steps=1)
    assert solid(mesh).is_volume
    np.testing.assert_allclose(
        solid(mesh).bounds.mean(axis=0), (sketch.points.min(0) + sketch.points.max(0)) / 2, atol=2e-3
    )


def test_a_truncated_checkpoint(checkpoint, tmp_path):
    with checkpoint.open("rb") as file:
        (tmp_path / "cut.pth").write_bytes(file.read(10**6))
    with pytest.raises(VRSketchError, match="cut short"):
        read_checkpoint(tmp_path / "cut.pth")
