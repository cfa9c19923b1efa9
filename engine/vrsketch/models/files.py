"""Our model files: safetensors, with a version, a kind and the architecture in the header."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..errors import VRSketchError
from ..formats.atomic import write_atomically

FORMAT_VERSION = 2
WEIGHTS = Path(__file__).parents[1] / "weights"
# A compact file has tensors of more values than this in 8 bits. The smaller ones are few, and more sensitive.
LARGE_TENSOR = 20_000
# Added to the name of a tensor of 8 bits, for the scale of each of its rows.
SCALES = ":scales"

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Kind:
    """A network's class, its architecture's, and what turns the settings and the weights of version 1 into today's."""

    network: Any
    architecture: Any
    migrated_settings: Callable[[dict[str, Any]], dict[str, Any]] = dict
    migrated_weights: Callable[[Weights, Weights], Weights] = lambda stored, fresh: stored


class _Undrawn(TorchFunctionMode):
    """Skips drawing weights that a file will replace. The meta device would too, after a second of imports."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (torch.nn.init.kaiming_uniform_, torch.nn.init.uniform_):
            return kwargs["tensor"]
        return (torch.empty_like if func is torch.randn_like else func)(*args, **kwargs or {})


def write_model(network: Any, kind: str, path: Path, compact: bool = False) -> None:
    """Weights are stored in half precision, or in a compact file mostly in 8 bits."""
    tensors: Weights = {}
    for name, value in network.state_dict().items():
        if compact and value.numel() > LARGE_TENSOR:
            scales = value.abs().amax(tuple(range(1, value.ndim)), keepdim=True) / 127 + 1e-12
            tensors |= {name: (value / scales).round().to(torch.int8), name + SCALES: scales}
        else:
            tensors[name] = value.half()
    header = {"version": FORMAT_VERSION, "kind": kind, "architecture": asdict(network.architecture)}
    stored = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, save(stored, {"vrsketch": json.dumps(header)}))


def read_model(path: Path, kinds: dict[str, Kind]) -> Any:
    """The network in a file that is of one of these kinds."""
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
        for name in [name for name in tensors if name + SCALES in tensors]:
            tensors[name] = tensors[name] * tensors.pop(name + SCALES)
        kind, settings, is_old = kinds[header["kind"]], header["architecture"], header["version"] == 1
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]), nullcontext() if is_old else _Undrawn():
            network = kind.network(kind.architecture(**(kind.migrated_settings(settings) if is_old else settings)))
        network.load_state_dict(kind.migrated_weights(tensors, network.state_dict()) if is_old else tensors)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise VRSketchError(f"{path}: this is not a VRSketch model, or it is damaged") from error
    return network.eval()
