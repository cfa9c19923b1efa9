"""Shapes that were just made. A new stroke changes one object of a drawing, so the others need not be made again."""

import hashlib
import pickle
from collections.abc import Callable, Hashable
from dataclasses import fields

from .geometry.arrays import Array
from .geometry.mesh import Mesh
from .geometry.sketch import Sketch

# About 50 MB, which holds the drafts of 50 objects, or the meshes of 15.
MOST_FACES = 1_000_000

Shapes = tuple[list[Mesh], Array]


class Recent:
    """Callers share the meshes, and must not change them."""

    def __init__(self) -> None:
        self._shapes: dict[Hashable, Shapes] = {}

    def get(self, sketch: Sketch, settings: Hashable, make: Callable[[], Shapes]) -> Shapes:
        # Pickling only turns the arrays into bytes. Nothing is ever loaded from them.
        drawn = pickle.dumps([getattr(sketch, field.name) for field in fields(sketch)])
        key = hashlib.sha256(drawn).digest(), settings
        self._shapes[key] = shapes = self._shapes.pop(key, None) or make()
        while sum(len(mesh.faces) for meshes, _ in self._shapes.values() for mesh in meshes) > MOST_FACES:
            del self._shapes[next(iter(self._shapes))]
        return shapes
