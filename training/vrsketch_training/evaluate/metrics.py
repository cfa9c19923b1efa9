"""The measures of "Order Matters", as its release computes them, and the agreement of normals."""

import numpy as np
from scipy.spatial import KDTree

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.frame import Frame
from vrsketch.geometry.mesh import Mesh

from ..data.samples import sample_surface

# The paper's distance within which a sample counts as matched, for shapes whose longest side is 2.
THRESHOLD = 0.04
NO_MESH = {"f": 0.0, "cd": 1000.0, "normals": 0.0, "watertight": 0.0, "one_piece": 0.0, "holes": 0.0}


def score_mesh(mesh: Mesh, truth: Array) -> dict[str, float]:
    """F-score and Chamfer distance times 1000 after fitting both to one box, the number of holes, and percentages."""
    import trimesh

    made = sample_surface(mesh)
    fitted = [Frame.around(surface[:, :3]).to_model(surface[:, :3]) for surface in (made, truth)]
    there, back = (KDTree(b).query(a)[0] for a, b in (fitted, fitted[::-1]))
    precision, recall = (there < THRESHOLD).mean(), (back < THRESHOLD).mean()
    cosines = [
        (a[:, 3:] * b[KDTree(b[:, :3]).query(a[:, :3])[1], 3:]).sum(1) for a, b in ((made, truth), (truth, made))
    ]
    model = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    return {
        "f": float(200 * precision * recall / (precision + recall + 1e-9)),
        "cd": float(1000 * ((there**2).mean() + (back**2).mean())),
        "normals": float(50 * sum(np.abs(cosine).mean() for cosine in cosines)),
        "watertight": 100.0 * model.is_volume,
        "one_piece": 100.0 * (model.body_count == 1),
        "holes": model.body_count - model.euler_number / 2,
    }
