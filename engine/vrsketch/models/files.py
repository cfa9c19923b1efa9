"""Our model files: safetensors, with a version, a kind and the architecture in the header."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..errors import VRSketchError
from ..formats.atomic import write_atomically

FORMAT_VERSION = 1
WEIGHTS = Path(__file__).parents[1] / "weights"


def write_model(network: Any, kind: str, path: Path) -> None:
    """Weights are stored in half precision."""
    tensors = {name: value.detach().cpu().half().contiguous() for name, value in network.state_dict().items()}
    header = {"version": FORMAT_VERSION, "kind": kind, "architecture": asdict(network.architecture)}
    write_atomically(path, save(tensors, {"vrsketch": json.dumps(header)}))


def read_model(path: Path, kinds: dict[str, Any]) -> Any:
    """`kinds` has the classes of the network and of its architecture, for each kind that will do."""
    if not path.is_file():
        raise VRSketchError(f"{path}: there is no such model file")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["vrsketch"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["version"] > FORMAT_VERSION:
            raise VRSketchError(f"{path}: this model needs a newer VRSketch")
        if header["kind"] not in kinds:
            raise VRSketchError(f"{path}: this model is of the kind {header['kind']!r}, not {' or '.join(kinds)}")
        make, sizes = kinds[header["kind"]]
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            network = make(sizes(**header["architecture"]))
        network.load_state_dict(tensors)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise VRSketchError(f"{path}: this is not a VRSketch model, or it is damaged") from error
    return network.eval()
