"""The model's part in an edit."""

from manifold3d import Manifold

from ..geometry.booleans import to_solid
from ..geometry.sketch import Sketch
from ..pipeline import make_mesh
from .job import Job


def drawn_volume(job: Job, sketch: Sketch) -> Manifold:
    return to_solid(make_mesh(job.model(), sketch, job.shaping, job.progress))
