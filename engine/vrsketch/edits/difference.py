"""Reading off what has changed in the user's mesh."""

import numpy as np
from scipy.spatial import KDTree

from ..geometry.arrays import Array, ranks
from ..geometry.mesh import Mesh
from ..geometry.patch import Patch
from .body import LID, is_proper
from .carve import NEW, Carved
from .twins import with_twins

# Old faces are sampled with about this many points along the region, to find the nearest of them to new surface.
SAMPLES_ALONG = 64


def patch_of(carved: Carved, mesh: Mesh) -> Patch | None:
    """None if no face of the user's `mesh` has changed."""
    body, faces, origins = carved.body, carved.mesh.faces, carved.origins
    # The user's number for each corner, or the complement of its own if the vertex is new.
    numbered, is_whole = _numbered(carved, mesh)
    is_sound, is_new = is_proper(numbered), origins == NEW
    is_changed = body.sources != LID
    is_changed[origins[is_whole & is_sound]] = False
    is_changed[origins[~is_whole & ~is_new & is_sound]] = True
    if not len(changed := np.flatnonzero(is_changed)):
        return None

    is_made = (is_new | is_changed[origins.clip(0)]) & is_sound
    faces, numbered, origins, is_new = (values[is_made] for values in (faces, numbered, origins, is_new))
    fresh, places = np.unique(~numbered[numbered < 0], return_inverse=True)
    numbered[numbered < 0] = len(mesh.vertices) + places
    if is_new.any():
        triangles = body.mesh.vertices[body.mesh.faces[changed]]
        origins[is_new] = changed[_nearest(triangles, carved.unpulled[faces[is_new]].mean(axis=1))]
    sources, is_turned = body.sources[origins], body.is_turned[origins]
    faces, numbered = (np.where(is_turned[:, None], rows[:, ::-1], rows) for rows in (faces, numbered))
    weights = _weights(mesh.vertices[mesh.faces[sources]], carved.unpulled[faces])
    patch = Patch(body.sources[changed], carved.mesh.vertices[fresh], numbered, sources, weights, is_new)
    return with_twins(patch, mesh, body.twins)


def _numbered(carved: Carved, mesh: Mesh) -> tuple[Array, Array]:
    """Also a mask of the faces that have all the corners of their old face.

    Manifold numbers vertices anew, but leaves their coordinates exactly as they were.
    The user's mesh may have several vertices in one place, so a corner takes the one of its own old face.
    """
    old = np.flatnonzero(carved.origins != NEW)
    faces, corners = carved.mesh.faces[old], mesh.faces[carved.body.sources[carved.origins[old]]]
    is_same = (carved.mesh.vertices[faces][:, :, None] == mesh.vertices[corners][:, None]).all(axis=3)
    own, is_own = np.take_along_axis(corners, is_same.argmax(axis=2), axis=1), is_same.any(axis=2)
    numbers = ~np.arange(len(carved.mesh.vertices))
    numbers[faces[is_own]] = own[is_own]
    numbered = numbers[carved.mesh.faces]
    numbered[old] = np.where(is_own, own, numbered[old])
    return numbered, np.bincount(old, is_own.all(axis=1), len(numbered)) > 0


def _nearest(triangles: Array, points: Array) -> Array:
    """The nearest of these (m, 3, 3) triangles to each point, by samples that are even enough to choose a material."""
    sizes = np.ptp(triangles, axis=1).max(axis=1)
    spacing = max(np.ptp(points, axis=0).max(), sizes.max(), np.linalg.norm(sizes) / 4) / SAMPLES_ALONG
    counts = np.ceil((sizes / spacing) ** 2).astype(int).clip(1)
    owner, place = np.repeat(np.arange(len(counts)), counts), ranks(counts) + 0.5
    # A golden spiral covers a triangle evenly with any number of points.
    u, v = np.sqrt(place / counts[owner])[:, None], (place * (np.sqrt(5) - 1) / 2 % 1)[:, None]
    a, b, c = triangles[owner].transpose(1, 0, 2)
    tree = KDTree(a * (1 - u) + (b * (1 - v) + c * v) * u, balanced_tree=False, compact_nodes=False)
    # Exact answers are slow for points that are far from every sample, where it matters least.
    return np.asarray(owner[tree.query(points, eps=0.5)[1]])


def _weights(triangles: Array, points: Array) -> Array:
    """Barycentric coordinates of (m, 3, 3) points, each held within its triangle."""
    spokes = triangles[:, None] - points[:, :, None]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.einsum("fcsx,fx->fcs", np.cross(np.roll(spokes, -1, 2), np.roll(spokes, -2, 2)), normals).clip(1e-300)
    return np.asarray(areas / areas.sum(axis=2, keepdims=True))
