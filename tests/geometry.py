"""Measures that do not rely on the product's own code."""

from pathlib import Path

import igl
import numpy as np
import trimesh

from vrsketch import Mesh, Sketch

EXAMPLES = Path(__file__).parents[1] / "examples"


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def ours(model):
    return Mesh(np.array(model.vertices), np.array(model.faces))


def distance(points, mesh):
    """From each point to the mesh's surface."""
    return np.sqrt(igl.point_mesh_squared_distance(points, np.array(mesh.vertices), np.array(mesh.faces, np.int64))[0])


def share_on_surface(sketch, mesh, tolerance=0.03):
    return np.mean(distance(sketch.points, mesh) < tolerance * np.ptp(sketch.points, axis=0).max())


def random_sketch(seed):
    rng = np.random.default_rng(seed)
    walks = (np.cumsum(rng.normal(size=(count, 3)), axis=0) for count in [5, *rng.integers(1, 30, rng.integers(12))])
    return Sketch.from_strokes(walk * 10 ** rng.uniform(-0.5, 0.5) for walk in walks)
