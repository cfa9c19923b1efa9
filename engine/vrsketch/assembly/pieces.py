"""Splitting a mesh into closed pieces, one for each of its boxes, with flat cuts between them."""

from collections import Counter
from dataclasses import replace

import numpy as np
from manifold3d import Manifold, OpType

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.booleans import to_mesh, to_whole_solid
from ..geometry.mesh import Mesh
from .boxes import Boxes
from .extract.tree import MAX_BOXES
from .names import part_names

# In the shape's diagonal: how far the mesh may bulge out of its box.
BULGE = 0.05
# In the shape's diagonal: a cut keeps this far from the larger part, whose surface is not quite its box's face.
CLEARANCE = 0.006
# In the shape's diagonal: the two sides of one cut lie within this distance.
TOUCHING = 1e-6
# A box is sunk into another, as a wheel is into a car, if no face of that leaves this share of it outside.
SUNK = 0.6
# Enough for a wheel's socket to look round.
DISC_SIDES = 48


def split_mesh(mesh: Mesh, boxes: Boxes) -> Mesh:
    """The pieces as the layers of one mesh, with a layer for each box, in order. Together they fill the same space."""
    if len(boxes) > MAX_BOXES:
        raise VRSketchError(f"there are {len(boxes):,} parts, and a mesh can be split into at most {MAX_BOXES}")
    rest, size = to_whole_solid(mesh.checked()), float(np.linalg.norm(np.ptp(boxes.bounds, axis=0)))
    # Small parts are cut from large ones, as a leg is from a top. The largest keeps what is left.
    order = np.argsort(boxes.sizes.prod(axis=1), kind="stable").tolist()
    names, pieces, crumbs = part_names(boxes), {}, []
    for done, index in enumerate(order, 1):
        taken = rest
        if done < len(order):
            taken, rest = rest.split(_region(boxes[index], boxes[order[done:]], size, names[index] == "Wheel"))
        lumps = taken.decompose()
        is_own = [_overlap(lump, boxes[index]) > 0.25 for lump in lumps]
        pieces[index] = [lump for lump, own in zip(lumps, is_own, strict=True) if own]
        crumbs += [lump for lump, own in zip(lumps, is_own, strict=True) if not own]
    for crumb in crumbs:
        pieces[_owner(crumb, pieces, boxes, size)].append(crumb)

    meshes = [to_mesh(Manifold.batch_boolean(pieces[index], OpType.Add)) for index in range(len(boxes))]
    layers = np.repeat(np.arange(len(boxes)), [len(piece.faces) for piece in meshes])
    return replace(Mesh.join(meshes), layers=layers, layer_names=np.array(_numbered(names)))


def _solid(box: Boxes, margin: float = 0.0) -> Manifold:
    return Manifold.hull_points(Boxes.of(box.centres, box.frames, box.sizes + 2 * margin).corners[0])


def _overlap(lump: Manifold, box: Boxes) -> float:
    """The share of the lump or of the box that lies in both, whichever is more."""
    return float((lump ^ _solid(box)).volume() / max(min(lump.volume(), box.sizes.prod()), 1e-300))


def _region(box: Boxes, others: Boxes, size: float, is_wheel: bool) -> Manifold:
    """The space around a box, up to a plane towards each of the others. Sunk into one, it takes only its own room."""
    region = _solid(box, BULGE * size)
    for index in range(len(others)):
        if (region ^ _solid(others[index], CLEARANCE * size)).is_empty():
            continue
        normal, level, share = _parting_plane(box, others[index], size)
        if share > SUNK:
            region = region.trim_by_plane(normal, level)
        else:
            region ^= _disc(box, 2 * CLEARANCE * size) if is_wheel else _solid(box, 2 * CLEARANCE * size)
    return region


def _disc(box: Boxes, margin: float) -> Manifold:
    order = np.argsort(-box.sizes[0])
    edges = (box.frames[0] * (box.sizes[0, :, None] + 2 * margin))[order]
    turns = np.exp(2j * np.pi * np.arange(DISC_SIDES) / DISC_SIDES) / 2
    rim = box.centres + np.c_[turns.real, turns.imag] @ edges[:2]
    return Manifold.hull_points(np.vstack([rim - edges[2] / 2, rim + edges[2] / 2]))


def _parting_plane(box: Boxes, other: Boxes, size: float) -> tuple[Array, float, float]:
    """Along that face of `other` beyond which most of `box` lies: a normal towards the box, a level, and that share."""
    normals = np.concatenate([other.frames[0], -other.frames[0]])
    heights, faces = box.corners[0] @ normals.T, (other.corners[0] @ normals.T).max(axis=0)
    gaps, reaches = heights.min(axis=0) - faces, heights.max(axis=0) - faces
    shares = reaches / np.ptp(heights, axis=0)
    best = int(np.argmax(shares))
    level = faces[best] + max(gaps[best] / 2, min(CLEARANCE * size, reaches[best] / 4))
    return normals[best], float(level), float(shares[best])


def _owner(crumb: Manifold, pieces: dict[int, list[Manifold]], boxes: Boxes, size: float) -> int:
    """Of the pieces that the crumb was cut from, the one whose box is nearest."""
    vertices = to_mesh(crumb).vertices
    nearest = np.argsort(boxes.distances(vertices[:: 1 + len(vertices) // 200]).clip(0).mean(axis=1)).tolist()
    reach = TOUCHING * size
    touched = (index for index in nearest if any(crumb.min_gap(lump, 2 * reach) < reach for lump in pieces[index]))
    return int(next(touched, nearest[0]))


def _numbered(names: list[str]) -> list[str]:
    counts, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} {seen[name]}" if counts[name] > 1 else name)
    return numbered
