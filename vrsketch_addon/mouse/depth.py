"""A stroke that starts or ends near another stroke or the shape takes its depth from there.

Front, Side and Top drawings are meant to lie on their planes, so this happens only in other views.
"""

import zlib
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from bpy.types import Context, Object, Region, RegionView3D
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector

from vrsketch import Sketch
from vrsketch.geometry.arrays import Array

from ..scene.buffers import attribute, read, transform, write_attribute
from ..scene.plane import plane_normal, view_name, viewports
from ..scene.results import results_from
from ..scene.strokes import layer_matrix
from ..scene.targets import read_layers
from ..stubs import pencil_of

# In pixels: about as well as a mouse is aimed without slowing down.
REACH = 12
# Bounds the memory of a long session. Undo rarely goes further back.
REMEMBERED = 256

# The snapped points of strokes, by the checksum of their points as drawn. A stroke's undo step has the latter.
_snapped: dict[int, Array] = {}


@dataclass(frozen=True)
class Viewport:
    region: Region
    view: RegionView3D

    def pixels(self, points: Array) -> Array:
        """NaN for points behind the eye."""
        clip = np.c_[points, np.ones(len(points))] @ np.array(self.view.perspective_matrix).T
        scale = np.where(clip[:, 3:] > 0, clip[:, 3:], np.nan)
        return (clip[:, :2] / scale + 1) / 2 * (self.region.width, self.region.height)

    def rays(self, points: Array) -> Array:
        """The direction in which each point is seen."""
        eye = np.array(self.view.view_matrix.inverted())
        return points - eye[:3, 3] if self.view.is_perspective else np.tile(-eye[:3, 2], (len(points), 1))


def point_count(obj: Object) -> tuple[str, int, int]:
    """The active layer, and how many strokes and points it has."""
    drawing = _drawing(obj)
    strokes = len(drawing.strokes) if drawing else 0
    return pencil_of(obj).layers.active.name if drawing else "", strokes, strokes and drawing.curve_offsets[-1].value


def snap_new_stroke(context: Context, obj: Object, before: tuple[str, int, int]) -> None:
    """`before` is an earlier `point_count`. Nothing happens unless one stroke has been added since, and no more."""
    layer, strokes, _ = point_count(obj)
    if (layer, strokes - 1) != before[:2] or _drawing(obj).curve_offsets[-2].value != before[2]:
        return
    drawn, matrix = _last_stroke(obj), layer_matrix(obj.matrix_world, pencil_of(obj).layers.active)
    points = transform(drawn, matrix)
    # It was drawn in the viewport whose plane it lies on.
    region, view = min(viewports(context), key=lambda seen: np.ptp(points @ plane_normal(context, obj, seen[1])))
    if view_name(obj, view):
        return
    viewport, normal = Viewport(region, view), np.array(plane_normal(context, obj, view))
    anchors = _anchors(context, obj, viewport, points)
    if anchors:
        moved = _through(anchors, points, normal, viewport.rays(points))
        _snapped[zlib.crc32(drawn.tobytes())] = transform(moved, matrix.inverted_safe())
        for key in list(_snapped)[:-REMEMBERED]:
            del _snapped[key]
        restore_snap(obj)


def restore_snap(obj: Object) -> None:
    """Move the last stroke to where it was snapped, if it is as it was drawn."""
    if point_count(obj)[1] and (points := _snapped.get(zlib.crc32(_last_stroke(obj).tobytes()))) is not None:
        positions = _positions(obj)
        positions[-len(points) :] = points
        write_attribute(_drawing(obj), "position", "FLOAT_VECTOR", "POINT", positions)
        _drawing(obj).tag_positions_changed()
        pencil_of(obj).update_tag()


def _drawing(obj: Object) -> Any:
    layer = pencil_of(obj).layers.active
    frame = layer and layer.current_frame()
    return frame and frame.drawing


def _positions(obj: Object) -> Array:
    return attribute(_drawing(obj), "position", np.zeros((0, 3), np.float32))


def _last_stroke(obj: Object) -> Array:
    return _positions(obj)[read(_drawing(obj).curve_offsets, "value", np.int32)[-2] :]


def _anchors(context: Context, obj: Object, viewport: Viewport, points: Array) -> list[Array]:
    """What the stroke's start and end are near, leaving out an end that is near nothing."""
    reach = REACH * context.preferences.system.ui_scale
    ends = viewport.pixels(points[[0, -1]])
    others = _other_strokes(context, obj, points)
    if np.linalg.norm(ends[0] - ends[1]) < 2 * reach:
        # Both ends of an outline are one place, and it stays flat.
        ends = ends[:1]
    found = [_on_stroke(others, viewport, end, reach) for end in ends]
    # The free end of a leg often happens to lie before the shape, so an end that is on a stroke rules that out.
    if all(anchor is None for anchor in found):
        found = [_on_shape(context, obj, viewport, end, reach) for end in ends]
    return [anchor for anchor in found if anchor is not None]


def _other_strokes(context: Context, obj: Object, points: Array) -> Sketch:
    """Without the new stroke and its mirror images, which are as long as it is."""
    sketch = Sketch.join([layer.sketch for layer in read_layers(context, [obj])])
    length = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    is_new = (sketch.counts == len(points)) & np.isclose(sketch.lengths, length, rtol=1e-5, atol=0)
    return sketch.take(np.flatnonzero(~is_new))


def _on_stroke(sketch: Sketch, viewport: Viewport, pixel: Array, reach: float) -> Array | None:
    if not len(sketch):
        return None
    # Each point ends a segment, which has no length where a stroke starts.
    ends, starts = viewport.pixels(sketch.points), viewport.pixels(sketch.points - sketch.steps)
    spans = ends - starts
    along = (((pixel - starts) * spans).sum(axis=1) / (spans**2).sum(axis=1).clip(1e-9)).clip(0, 1)[:, None]
    gaps = np.nan_to_num(np.linalg.norm(starts + along * spans - pixel, axis=1), nan=np.inf)
    best = gaps.argmin()
    return sketch.points[best] - (1 - along[best]) * sketch.steps[best] if gaps[best] <= reach else None


def _on_shape(context: Context, obj: Object, viewport: Viewport, pixel: Array, reach: float) -> Array | None:
    shapes = [shape for shape in results_from(context, {obj.session_uid}) if shape.visible_get()]
    for offset in product((0, -reach, reach), repeat=2):
        at = (pixel + offset).tolist()
        eye = region_2d_to_origin_3d(viewport.region, viewport.view, at)
        ray = region_2d_to_vector_3d(viewport.region, viewport.view, at)
        if hits := [hit for shape in shapes if (hit := _hit(shape, eye, ray)) is not None]:
            return np.array(min(hits, key=lambda hit: hit.dot(ray)))
    return None


def _hit(shape: Object, eye: Vector, ray: Vector) -> Vector | None:
    inverse = shape.matrix_world.inverted_safe()
    found, at, _, _ = shape.ray_cast(inverse @ eye, inverse.to_3x3() @ ray)
    return shape.matrix_world @ at if found else None


def _through(anchors: list[Array], points: Array, normal: Array, rays: Array) -> Array:
    """Slide the points along their rays, so that they look the same, from one anchor's depth to the other's."""
    travel = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    depths = np.interp(travel, [0, travel[-1]], [anchors[0] @ normal, anchors[-1] @ normal])
    return points + rays * ((depths - points @ normal) / (rays @ normal))[:, None]
