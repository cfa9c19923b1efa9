"""A triangle mesh."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .errors import VRSketchError

MAX_FACES = 20_000_000


@dataclass(frozen=True, eq=False)
class Mesh:
    """`vertices` is (n, 3), with Z up. `faces` is (m, 3), anticlockwise when seen from outside."""

    vertices: Array
    faces: Array

    def checked(self) -> Mesh:
        """Return the mesh, or raise if it is empty, too large or broken."""
        if not len(self.faces):
            raise VRSketchError("the mesh has no faces")
        if len(self.faces) > MAX_FACES:
            raise VRSketchError(f"the mesh has {len(self.faces):,} faces, and the limit is {MAX_FACES:,}")
        if self.faces.min() < 0 or self.faces.max() >= len(self.vertices):
            raise VRSketchError("a face refers to a vertex that does not exist")
        if not np.isfinite(self.vertices.sum(axis=1))[self.faces].all():
            raise VRSketchError("a vertex has a coordinate that is not a finite number")
        return self
