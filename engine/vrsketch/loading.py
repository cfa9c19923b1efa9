"""Model files. Ours are safetensors, with a version and the architecture in the header. The paper's is a `.pth`."""

import json
from dataclasses import asdict
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from .errors import VRSketchError
from .files import write_atomically
from .generation import Generator
from .hardware import choose_device
from .model.generator import ShippedGenerator
from .model.network import Architecture, Network
from .paper.generator import PaperGenerator
from .paper.network import PaperArchitecture, PaperNetwork, read_checkpoint

FORMAT_VERSION = 1
FILE_IN_RUN = "model.safetensors"
DEFAULT_MODEL = Path(__file__).with_name("weights") / "default.safetensors"
_KINDS: dict[str, Any] = {"default": (Network, Architecture), "paper": (PaperNetwork, PaperArchitecture)}

AnyNetwork = Network | PaperNetwork


def find_model(model: str | PathLike[str] | None) -> Path:
    """The file of a model, of a training run's folder, or of the shipped model."""
    path = DEFAULT_MODEL if model is None or str(model) == "default" else Path(model)
    if path.is_dir():
        path = path / FILE_IN_RUN
    if not path.is_file():
        raise VRSketchError(f"{path}: there is no such model file")
    return path.absolute()


def save_network(network: AnyNetwork, path: Path) -> None:
    """Weights are stored in half precision."""
    tensors = {name: value.detach().cpu().half().contiguous() for name, value in network.state_dict().items()}
    kind = "default" if isinstance(network, Network) else "paper"
    header = {"version": FORMAT_VERSION, "kind": kind, "architecture": asdict(network.architecture)}
    write_atomically(path, save(tensors, {"vrsketch": json.dumps(header)}))


def load_network(path: Path) -> AnyNetwork:
    if path.suffix.lower() in (".pth", ".pt"):
        return read_checkpoint(path)
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["vrsketch"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["version"] > FORMAT_VERSION:
            raise VRSketchError(f"{path}: this model needs a newer VRSketch")
        make, sizes = _KINDS[header["kind"]]
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            network: AnyNetwork = make(sizes(**header["architecture"]))
        network.load_state_dict(tensors)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise VRSketchError(f"{path}: this is not a VRSketch model, or it is damaged") from error
    return network.eval()


def load_generator(model: str | PathLike[str] | None = None, device: str = "auto") -> Generator:
    """The generator for a model file or run folder. It is kept until the file changes or another is asked for."""
    path = find_model(model)
    return _cached_generator(path, path.stat().st_mtime_ns, device)


@lru_cache(maxsize=1)
def _cached_generator(path: Path, modified: int, name: str) -> Generator:
    device, network = choose_device(name), load_network(path)
    return ShippedGenerator(network, device) if isinstance(network, Network) else PaperGenerator(network, device).lean()
