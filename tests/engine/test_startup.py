"""Other systems' failures, simulated: each must name its cause and its cure."""

import platform
import subprocess
import sys
import warnings

import pytest
import torch

import build
import vrsketch
from first_minute import SKETCHES
from host import Job, done, started
from vrsketch import Options, Sketch, VRSketchError, doctor, startup
from vrsketch.models import unused_gpu

TABLE = Sketch.from_strokes(SKETCHES["table"])
CUDA_13, CUDA_12 = ["sm_75", "sm_80", "sm_86", "sm_90a", "sm_120", "compute_120"], ["sm_50", "sm_60", "sm_86", "sm_90"]


@pytest.mark.parametrize(
    ("torch_code", "words"),
    [
        ("raise OSError('[WinError 126] Das angegebene Modul wurde nicht gefunden')", "vc_redist"),
        ("raise OSError('[WinError 1114] Error loading c10.dll')", "vc_redist"),
        ("raise ImportError('Advice') from ImportError('DLL load failed while importing _C')", "vc_redist"),
        ("raise OSError('[WinError 1455] The paging file is too small')", "too little free memory"),
        ('raise OSError("libm.so.6: version `GLIBC_2.27\' not found")', "Linux is too old"),
        ("import sympy_that_was_removed", "lacks sympy_that_was_removed. Get it"),
        ("raise AttributeError('half installed')", "Get it (AttributeError: half installed)"),
        ("__version__ = '2.10'", "not 2.11 or later. Get it"),
        ("import signal; signal.raise_signal(signal.SIGILL)", "lacks instructions"),
        ("import os; os._exit(3)", "(exit status 3). It cannot start"),
    ],
)
def test_a_worker_that_cannot_start_says_why(torch_code, words, tmp_path):
    (tmp_path / "torch.py").write_text(torch_code)
    with started(packages=tmp_path) as worker:
        assert words in done(worker, Job(TABLE)).error


@pytest.mark.parametrize("arguments", [["doctor"], ["generate", "a.curves", "-o", "a.ply"]])
def test_a_command_that_cannot_start_says_why(arguments, tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('[WinError 126] Error loading c10.dll')")
    ended = subprocess.run([sys.executable, "-m", "vrsketch", *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 1 and "vc_redist" in ended.stdout + ended.stderr and "Traceback" not in ended.stderr


def test_windows_blames_its_runtime_only_for_a_crash_at_the_start():
    assert "vc_redist" in startup.exit_problem(0xC0000005, "", has_started=False)
    assert "Try again" in startup.exit_problem(0xC0000005, "", has_started=True)


@pytest.mark.parametrize(("machine", "release", "words"), [("x86_64", "15.1", "Intel"), ("arm64", "13.6", "macOS 14")])
def test_macs_without_a_pytorch_are_not_told_to_get_one(machine, release, words, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "mac_ver", lambda: (release, (), machine))
    problem = startup.import_problem(ModuleNotFoundError(name="torch"))
    assert words in problem and "pip" not in problem


@pytest.fixture
def card(monkeypatch):
    def pretend(driver, cuda, built=(), capability=None):
        answer = subprocess.CompletedProcess([], 0, f"NVIDIA Card, {driver}\nSecond Card, {driver}\n")
        monkeypatch.setattr(unused_gpu.subprocess, "run", lambda *_, **__: answer)
        monkeypatch.setattr(unused_gpu, "nvidia_card", unused_gpu.nvidia_card.__wrapped__)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: capability is not None)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: built)

    return pretend


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (("580.65.06", None), "for the CPU only"),
        (("560.94", "13.0"), "needs driver 580 or later, and this is 560.94"),
        (("580.65.06", "13.0"), "does not answer"),
        (("580.65.06", "13.0", CUDA_13, (6, 1)), "too old for CUDA 13.0. Install a zip or a PyTorch for CUDA 12.6"),
        (("580.65.06", "12.6", CUDA_12, (12, 0)), "too new for CUDA 12.6. Install a zip or a PyTorch for CUDA 13"),
    ],
)
def test_an_unused_gpu_is_explained(machine, words, card):
    card(*machine)
    assert words in unused_gpu.why_unused() and "NVIDIA Card" in unused_gpu.why_unused()


@pytest.mark.parametrize("machine", [("580.65", "13.0", CUDA_13, (8, 9)), ("560.94", "12.6", CUDA_12, (6, 1))])
def test_a_card_that_fits_is_not_blamed(machine, card):
    card(*machine)
    assert unused_gpu.why_unused() is None


def test_an_unused_gpu_is_explained_once_and_not_if_the_cpu_was_chosen(card):
    card("560.94", None)
    with warnings.catch_warnings(record=True, action="default") as told:
        vrsketch.generate(TABLE, preview=True, device="cpu")
        assert not told
        for _ in range(2):
            vrsketch.generate(TABLE, preview=True)
    assert ["is not used" in str(warning.message) for warning in told] == [True]
    with pytest.raises(VRSketchError, match="for the CPU only"):
        vrsketch.generate(TABLE, device="cuda")


def test_the_doctor_passes_and_names_a_damaged_model(command, tmp_path, monkeypatch):
    report = command("doctor").output
    assert "Self-test on cpu: passed" in report and f"torch {torch.__version__}" in report
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "model.safetensors").write_text("no model")
    report = command("doctor", "--model", tmp_path, status=1).output
    assert "damaged" in report and "~/model.safetensors" in report and str(tmp_path) not in report


def test_the_doctor_notices_a_wrong_shape(command, monkeypatch):
    monkeypatch.setattr(doctor, "VOLUME_ERROR", 0)
    assert "FAILED. A box is" in command("doctor", status=1).output


def test_the_worker_reports_on_itself_and_goes_on():
    with started() as worker:
        assert "Self-test on cpu: passed" in done(worker, Job(None)).notes[-1]
        assert len(done(worker, Job(TABLE, Options(preview=True))).result.faces)


@pytest.mark.parametrize(("host", "chosen"), [((3, 11), "3.11"), ((3, 12), "3.13"), ((3, 14), "3.13")])
def test_the_default_zip_fits_an_official_blender(host, chosen, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["build.py", "--platform", "macos-arm64"])
    monkeypatch.setattr(build, "build", lambda target, python, *_: python)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", host)
        build.main()
    printed = capsys.readouterr()
    assert printed.out.strip() == chosen and "macOS 14" in printed.err
