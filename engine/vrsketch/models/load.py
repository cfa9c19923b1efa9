"""Finding and loading a model that makes meshes: one of our files, or the paper's `.pth`."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

from ..errors import VRSketchError
from .base import Model
from .default.architecture import Architecture
from .default.migration import migrated_settings, migrated_weights
from .default.network import Network
from .default.sampler import DefaultModel
from .device import choose_device
from .files import WEIGHTS, Kind, read_model, write_model
from .paper.network import PaperArchitecture, PaperNetwork, read_checkpoint
from .paper.sampler import PaperModel

FILE_IN_RUN = "model.safetensors"
DEFAULT_MODEL = WEIGHTS / "default.safetensors"
# The names of the shipped model, and of the small network inside it.
SHIPPED = ("default", "draft")
_KINDS = {
    "default": Kind(Network, Architecture, migrated_settings, migrated_weights),
    "paper": Kind(PaperNetwork, PaperArchitecture),
}

AnyNetwork = Network | PaperNetwork


def find_model(model: str | PathLike[str] | None) -> Path:
    """The file of a model, of a training run's folder, or of the shipped model."""
    path = DEFAULT_MODEL if model is None or str(model) in SHIPPED else Path(model)
    if path.is_dir():
        path = path / FILE_IN_RUN
    if not path.is_file():
        raise VRSketchError(f"{path}: there is no such model file")
    return path.absolute()


def save_network(network: AnyNetwork, path: Path) -> None:
    if isinstance(network, Network):
        write_model(network, "default", path, compact=network.draft is not None)
    else:
        write_model(network, "paper", path)


def load_network(model: str | PathLike[str] | None) -> AnyNetwork:
    path = find_model(model)
    network = read_checkpoint(path) if path.suffix.lower() in (".pth", ".pt") else read_model(path, _KINDS)
    return (network.draft or network) if str(model) == "draft" else network  # type: ignore[return-value]


def load_model(model: str | PathLike[str] | None = None, device: str = "auto") -> Model:
    """The model for a model file or run folder. It is kept until the file changes or another is asked for."""
    path = find_model(model)
    return _cached_model("draft" if str(model) == "draft" else path, path.stat().st_mtime_ns, device)


@lru_cache(maxsize=1)
def _cached_model(model: str | Path, modified: int, name: str) -> Model:
    device, network = choose_device(name), load_network(model)
    if isinstance(network, Network):
        return DefaultModel(network, device).lean().replaying()
    return PaperModel(network, device).lean()
