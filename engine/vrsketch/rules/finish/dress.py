"""Making a mesh ready to use: UVs, and the layers, materials and colours of its strokes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.arrays import Array
from ...geometry.colors import from_hex
from ...geometry.mesh import Mesh
from ...geometry.sketch import Sketch
from .columns import summed
from .facets import Facets
from .territories import territories
from .unwrap import unwrapped

# For strokes without a layer, a material or a colour, among others that have one.
PLAIN_LAYER = "Shape"
PLAIN_MATERIAL = "Plain"
PLAIN_COLOR = "#cccccc"
# Strokes with a colour but no material get one for each colour. With more colours than this, they share one.
MOST_COLOR_MATERIALS = 12
MIXED_MATERIAL = "Colors"


@dataclass(frozen=True, eq=False)
class Palette:
    """A drawing's kinds of stroke. `kinds` has one for each stroke, and indexes `layers`, `materials` and `colors`."""

    kinds: Array
    layers: Array | None
    materials: Array | None
    colors: Array | None

    @classmethod
    def of(cls, sketch: Sketch) -> Palette:
        layers, materials, colors = (
            sketch.labels.get(name, np.full(len(sketch), "")) for name in ("layers", "materials", "colors")
        )
        colors = np.char.lower(colors)
        unnamed = (materials == "") & (colors != "")
        is_mixed = len(np.unique(colors[unnamed])) > MOST_COLOR_MATERIALS
        materials = np.where(unnamed, MIXED_MATERIAL if is_mixed else np.char.add("Color ", colors), materials)
        (layers, materials, colors), kinds = np.unique([layers, materials, colors], axis=1, return_inverse=True)
        return cls(
            kinds.ravel(),
            _filled(layers, PLAIN_LAYER) if len(set(layers)) > 1 else None,
            _filled(materials, PLAIN_MATERIAL),
            _filled(colors, PLAIN_COLOR),
        )


def dressed(mesh: Mesh, strokes: Sketch, kinds: Array, palette: Palette, axis: int | None = None) -> Mesh:
    """`kinds` has one of the palette's for each stroke. With an `axis`, the strokes count on both sides of the mesh."""
    facets = Facets.of(mesh)
    mesh = replace(mesh, uvs=unwrapped(facets))
    if palette.layers is None and palette.materials is None:
        return mesh
    strokes = strokes.moved(facets.frame.to_model(strokes.points))
    if axis is not None:
        strokes, kinds = strokes.with_image(axis), np.tile(kinds, 2)
    owners = territories(facets, strokes, kinds)
    if palette.layers is not None:
        names, layers = np.unique(palette.layers, return_inverse=True)
        mesh = replace(mesh, layers=layers[owners].astype(np.int32), layer_names=names)
    if palette.materials is not None:
        names, materials = np.unique(palette.materials, return_inverse=True)
        colors = np.full(len(materials), PLAIN_COLOR) if palette.colors is None else palette.colors
        own = np.empty(len(names), colors.dtype)
        own[materials] = colors
        own[materials[own[materials] != colors]] = ""
        mesh = replace(mesh, materials=materials[owners].astype(np.int32), material_names=names, material_colors=own)
    return (
        mesh if palette.colors is None else replace(mesh, colors=_at_vertices(mesh, from_hex(palette.colors)[owners]))
    )


def _filled(texts: Array, plain: str) -> Array | None:
    return np.where(texts == "", plain, texts) if (texts != "").any() else None


def _at_vertices(mesh: Mesh, colors: Array) -> Array:
    corners, count = mesh.polygons.ravel(), len(mesh.vertices)
    sums = summed(colors.T.repeat(mesh.polygons.shape[1], axis=1), corners, count)
    return np.ascontiguousarray(np.round(sums / np.bincount(corners, minlength=count).clip(1)).T, np.uint8)
