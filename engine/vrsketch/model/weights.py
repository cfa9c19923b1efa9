"""Model files: safetensors, with the format's version and the architecture in the header."""

import json
from dataclasses import asdict
from os import PathLike
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..errors import VRSketchError
from ..files import write_atomically
from .network import Architecture, Network

FORMAT_VERSION = 1
FILE_IN_RUN = "model.safetensors"
DEFAULT_MODEL = Path(__file__).parents[1] / "weights" / "default.safetensors"


def save_network(network: Network, path: Path) -> None:
    """Weights are stored in half precision, which halves the file and changes no score."""
    tensors = {name: value.detach().cpu().half().contiguous() for name, value in network.state_dict().items()}
    header = {"version": FORMAT_VERSION, "architecture": asdict(network.architecture)}
    write_atomically(path, save(tensors, {"vrsketch": json.dumps(header)}))


def find_model(model: str | PathLike[str] | None) -> Path:
    """The file of a model, of a training run's folder, or of the shipped model."""
    path = DEFAULT_MODEL if model in (None, "default") else Path(model or "")
    if path.is_dir():
        path = path / FILE_IN_RUN
    if not path.is_file():
        raise VRSketchError(f"{path}: there is no such model file")
    return path.absolute()


def load_network(path: Path) -> Network:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["vrsketch"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["version"] > FORMAT_VERSION:
            raise VRSketchError(f"{path}: this model needs a newer VRSketch")
        sizes = header["architecture"]
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            network = Network(Architecture(**{**sizes, "widths": tuple(sizes["widths"])}))
        network.load_state_dict(tensors)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise VRSketchError(f"{path}: this is not a VRSketch model, or it is damaged") from error
    return network
