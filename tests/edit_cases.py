"""Meshes and strokes for edits, and checks of what an edit must leave alone."""

import numpy as np
import trimesh

from geometry import distance, ours
from vrsketch import Mesh

X, Y, Z = np.eye(3)
ALONG = np.linspace(0, 1, 40)[:, None]


def ball():
    return ours(trimesh.creation.icosphere(4))


def block(sides=(2, 2, 1)):
    return ours(trimesh.creation.box(sides))


def pipe():
    return ours(trimesh.creation.annulus(0.66, 0.7, 1.6, sections=48))


def sheet():
    return Mesh(np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]), np.array([[0, 1, 2], [0, 2, 3]]))


def line(start, end, bend=(0, 0, 0)):
    return start * (1 - ALONG) + end * ALONG + np.multiply(bend, 4 * ALONG * (1 - ALONG))


def ring(centre, radius, right=X, up=Y, angle=2 * np.pi):
    return centre + radius * (np.cos(angle * ALONG) * right + np.sin(angle * ALONG) * up)


def wire_box(low, high):
    corners = [np.where([index & 1, index & 2, index & 4], high, low) for index in range(8)]
    return [line(corners[at], corners[at | bit]) for at in range(8) for bit in (1, 2, 4) if not at & bit]


def welded(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces)


def triangles(mesh):
    return {corners.tobytes() for corners in np.asarray(mesh.vertices)[mesh.faces]}


def assert_kept_beyond(before, after, strokes, reach):
    """Every face that is all farther than `reach` from the strokes is there, bit for bit."""
    points, model = np.vstack(strokes), trimesh.Trimesh(before.vertices, before.faces, process=False)
    sizes = np.ptp(model.triangles, axis=1).sum(axis=1)
    far = np.linalg.norm(model.triangles_center[:, None] - points, axis=2).min(axis=1) > reach + sizes
    assert far.any() and triangles(Mesh(before.vertices, before.faces[far])) <= triangles(after)


def is_inside(mesh, points):
    import igl

    points = np.array(points, float).reshape(-1, 3)
    return np.abs(igl.winding_number(np.array(mesh.vertices), np.array(mesh.faces, np.int64), points)) > 0.5


def gap(strokes, mesh):
    return distance(np.vstack(strokes), mesh).max()
