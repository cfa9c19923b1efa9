"""A model on a device, with the CPU to fall back on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TypeVar

from .geometry.mesh import Mesh
from .geometry.patch import Patch
from .geometry.sketch import Sketch
from .models.base import Model, Progress, quietly
from .models.device import choose_device
from .models.load import find_model, load_model
from .models.unused_gpu import why_unused
from .options import Options
from .pipeline import MadeObject, make_objects, one_mesh_a_seed
from .recent import Recent

Result = TypeVar("Result")


@dataclass
class Engine:
    """With `auto`, `notify` is told of a GPU that cannot be used, fails or runs out of memory. The CPU takes over."""

    model: str | PathLike[str] | None
    device: str
    notify: Callable[[str], None]
    recent: Recent | None = None

    def __post_init__(self) -> None:
        find_model(self.model)
        if choose_device(self.device).type == "cpu" and self.device == "auto" and (reason := why_unused()):
            self.notify(reason)

    def loaded(self) -> Model:
        return load_model(self.model, self.device)

    def generate(self, sketch: Sketch, options: Options, progress: Progress = quietly) -> Mesh:
        return self.variations(sketch, options, [options.seed], progress)[0]

    def variations(
        self, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress = quietly
    ) -> list[Mesh]:
        """A mesh of all objects for each seed. `notify` is told of strokes that were left out."""
        objects, notes = self.objects(sketch, options, seeds, progress)
        for note in notes:
            self.notify(note)
        return one_mesh_a_seed(objects)

    def objects(
        self, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress = quietly
    ) -> tuple[list[MadeObject], list[str]]:
        return self._with_fallback(
            lambda: make_objects(self.loaded(), sketch, options, seeds, progress, recent=self.recent)
        )

    def edit(
        self, mesh: Mesh, sketch: Sketch, mode: str, options: Options, progress: Progress = quietly
    ) -> tuple[Patch, list[str]]:
        """What the strokes change in the mesh, and what to tell the user."""
        # Generating works without the library that edits need.
        from .edits.edit import make_patch

        return self._with_fallback(lambda: make_patch(self.loaded, mesh, sketch, mode, options, progress))

    def _with_fallback(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        except RuntimeError as error:
            if self.device != "auto" or choose_device().type == "cpu":
                raise
            self.device = "cpu"
            self.notify(why_unused() or "The GPU failed, so the CPU is used: " + str(error).partition("\n")[0])
        return work()
