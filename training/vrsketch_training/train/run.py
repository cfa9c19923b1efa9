"""A training run's settings and its folder."""

import io
import json
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from vrsketch.errors import VRSketchError
from vrsketch.formats.atomic import write_atomically
from vrsketch.models.load import FILE_IN_RUN, AnyNetwork, save_network

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Recipe:
    """What makes a run the run that it is. Its length, batch size and hardware may change when it resumes."""

    preset: str = "default"
    data: str | None = None
    procedural_share: float = 1.0
    init: str | None = None
    size: str = "default"
    rate: float = 0.01
    seed: int = 0
    sketch_as: str = "sequence"
    augment: bool = True


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._settings, self._checkpoint = path / "run.json", path / "checkpoint.pt"
        self._lock = FileLock(path / ".lock", timeout=0)

    def claim(self, recipe: Recipe) -> None:
        """Start a run here, or make sure that the one here is the same and is not running."""
        if not self._settings.exists():
            if self.path.exists() and any(not entry.name.startswith(".") for entry in self.path.iterdir()):
                raise VRSketchError(f"{self.path} is not empty and holds no training run: choose another folder")
            settings = {"version": FORMAT_VERSION, "recipe": asdict(recipe)}
            write_atomically(self._settings, json.dumps(settings, indent=2).encode())
        stored = json.loads(self._settings.read_bytes())
        if stored["version"] > FORMAT_VERSION:
            raise VRSketchError(f"{self.path} was made by a newer VRSketch")
        for name, value in asdict(Recipe(**stored["recipe"])).items():
            if value != getattr(recipe, name):
                raise VRSketchError(
                    f"{self.path} holds another run, with {name} {value}: repeat its options, or choose another folder"
                )
        try:
            self._lock.acquire()
        except Timeout:
            raise VRSketchError(f"{self.path} is being trained by another process") from None

    def release(self) -> None:
        self._lock.release()

    def save(self, state: dict[str, Any], network: AnyNetwork) -> None:
        """A kill between the two writes must leave neither a model alone, nor a last checkpoint with an old model."""
        buffer, is_first = io.BytesIO(), not self._checkpoint.exists()
        torch.save(state, buffer)
        if is_first:
            write_atomically(self._checkpoint, buffer.getvalue())
        save_network(network, self.path / FILE_IN_RUN)
        if not is_first:
            write_atomically(self._checkpoint, buffer.getvalue())

    def load(self) -> dict[str, Any] | None:
        """The checkpoint, or None for a run that has saved nothing yet."""
        if not (self._checkpoint.exists() or (self.path / FILE_IN_RUN).exists()):
            return None
        try:
            return dict(torch.load(self._checkpoint, "cpu", weights_only=True))
        except (OSError, RuntimeError, EOFError, KeyError, IndexError, ValueError, pickle.UnpicklingError) as error:
            raise VRSketchError(
                f"{self._checkpoint} is missing or damaged, so this run cannot go on. "
                f"To train its model further, choose another folder and add --init {self.path}"
            ) from error
