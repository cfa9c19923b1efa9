from itertools import islice

import numpy as np
import pytest
import torch
import trimesh

from furniture import chair, mismatch, table
from vrsketch import VRSketchError
from vrsketch.assembly import parse, to_text
from vrsketch.assembly.extract.builder import extract_parts
from vrsketch.assembly.extract.checks import f_score, is_rooted
from vrsketch.assembly.extract.tree import Group
from vrsketch.assembly.files import read_parts, write_parts
from vrsketch.assembly.jacobian import boxes_of
from vrsketch.assembly.vae.decoder import decode
from vrsketch.assembly.vae.model import ProgramModel
from vrsketch.assembly.vae.network import ProgramArchitecture, ProgramNetwork
from vrsketch.models.load import DEFAULT_MODEL
from vrsketch_training.assembly.programs import procedural_programs
from vrsketch_training.assembly.scores import frechet_distance, realism


@pytest.fixture
def folder(tmp_path):
    for name, boxes in (("table", table()), ("chair", chair())):
        write_parts(extract_parts(Group.flat(boxes))[0], tmp_path / "programs" / f"{name}.txt")
    return tmp_path / "programs"


def test_the_shipped_model_writes_varied_programs_that_hold_together():
    drawn = list(islice(ProgramModel.load().samples(), 60))
    assert sum(rejected for _, rejected in drawn) <= 6
    shapes = [boxes_of(parse(to_text(program))) for program, _ in drawn]
    assert np.mean([is_rooted(boxes) for boxes in shapes]) >= 0.95 and len({len(boxes) for boxes in shapes}) > 6


def test_the_seed_fixes_the_samples(command, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        command("assembly", "sample", "-n", 2, "--seed", seed, "-o", tmp_path / name)
    a, b, c = ([path.read_text() for path in sorted((tmp_path / name).glob("[!.]*"))] for name in "abc")
    assert len(a) == 2 and a == b != c


def test_a_program_is_inferred_from_a_cloud(command, tmp_path):
    points = table(1.8, 1, 0.9).moved(np.array([4, 0, 0])).sample(10_000, np.random.default_rng(0))
    trimesh.PointCloud(points).export(tmp_path / "cloud.ply")
    command("assembly", "infer", tmp_path / "cloud.ply", "-o", tmp_path)
    assert f_score(read_parts(tmp_path / "cloud.txt").boxes(), points) > 75


def test_training_learns_two_programs_and_blends_them(command, folder, tmp_path):
    model = tmp_path / "two.safetensors"
    command("assembly", "train", folder, "-o", model, "--epochs", 500, "--width", 32)
    ends = folder / "table.txt", folder / "chair.txt"
    command("assembly", "interpolate", *ends, "-n", 3, "--model", model, "-o", tmp_path / "blend")
    first, _, last = sorted((tmp_path / "blend").glob("[!.]*"))
    for made, wanted in zip((first, last), ends, strict=True):
        assert mismatch(*(boxes_of(read_parts(path).program) for path in (made, wanted))) < 0.1
    assert "does not exist yet" in command("assembly", "train", folder, "-o", model, status=1).stderr


@pytest.mark.parametrize("seed", range(6))
def test_even_an_untrained_decoder_writes_only_programs_that_run(seed):
    torch.manual_seed(seed)
    decoder = ProgramNetwork(ProgramArchitecture(16)).decoder
    for weight in decoder.parameters():
        weight.data *= 3
    decoder.root_size[-1].bias.data += 2
    program, is_valid = decode(decoder, torch.randn(16))
    assert np.isfinite(boxes_of(parse(to_text(program))).poses).all() if program else not is_valid


def test_models_of_the_other_kind_are_refused():
    with pytest.raises(VRSketchError, match="kind"):
        ProgramModel.load(DEFAULT_MODEL)


def test_the_measures_tell_sets_apart():
    torch.manual_seed(0)
    one, same, flat = (
        torch.randn(200, 64, 3) / 3,
        torch.randn(200, 64, 3) / 3,
        torch.randn(200, 64, 3) * torch.tensor([0.3, 0.3, 0.1]),
    )
    assert realism(flat, one) < 10 and realism(same, one) > 35
    rows = np.random.default_rng(0).normal(size=(5000, 4))
    assert frechet_distance(rows, 2 * rows + 1) == pytest.approx(4 + 4, rel=0.05)


def test_evaluation_reports_both_sets(command, tmp_path):
    for number, program in enumerate(islice(procedural_programs(5), 4)):
        (tmp_path / f"{number}.txt").write_text(to_text(program))
    (tmp_path / "names").write_text("0\r\n1\r\n\r\n2\r\n3")
    lists = "--train", tmp_path / "names", "--validation", tmp_path / "names"
    rows = {
        line[:18].strip(): line[18:].split()
        for line in command("assembly", "evaluate", tmp_path, *lists, "-n", 4).output.splitlines()
    }
    assert rows["rooted, %"][1] == "100" and float(rows["F, fitted"][0]) > float(rows["F, from points"][0])
