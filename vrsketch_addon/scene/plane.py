"""The plane that strokes land on.

It passes through the 3D cursor, as Blender's brushes know no other place for it. Its normal follows the view.
"""

import math
from collections.abc import Iterator

from bpy.types import Context, Object, Region, RegionView3D, SpaceView3D
from mathutils import Euler, Matrix, Quaternion, Vector

from ..stubs import untyped

# The view that looks along each of a sketch's axes, and its Euler angles.
VIEWS = {"SIDE": (math.pi / 2, 0, math.pi / 2), "FRONT": (math.pi / 2, 0, 0), "TOP": (0, 0, 0)}
# Blender's names for the planes across those axes.
LOCKS = ("AXIS_X", "AXIS_Y", "AXIS_Z")
# On a plane seen at less than this angle, a stroke lands over four times as deep as it looks long.
EDGE_ON = math.radians(14)
# A view within this angle of an axis looks along it.
SQUARE_ON = math.radians(1)
# A level plane is chosen only in a view that is this much more from above than from a side, as most strokes stand up.
UPRIGHT_BIAS = 1.4


def viewports(context: Context) -> Iterator[tuple[Region, RegionView3D]]:
    areas = (area for window in context.window_manager.windows for area in window.screen.areas)
    regions = (region for area in areas if area.type == "VIEW_3D" for region in area.regions)
    return ((region, untyped(region).data) for region in regions if region.type == "WINDOW")


def frame_of(sketch: Object) -> Matrix:
    """The sketch's origin and axes, without its scale."""
    return Matrix.LocRotScale(sketch.matrix_world.translation, sketch.matrix_world.to_quaternion(), None)


def axis_of(sketch: Object, axis: int) -> Vector:
    return frame_of(sketch).col[axis].xyz


def facing(view: RegionView3D) -> Vector:
    """Towards the viewer."""
    return view.view_matrix.row[2].xyz.normalized()


def nearest_axis(sketch: Object, view: RegionView3D) -> int:
    return max(range(3), key=lambda axis: _cosine(sketch, axis, view) / (UPRIGHT_BIAS if axis == 2 else 1))


def view_name(sketch: Object, view: RegionView3D) -> str | None:
    """FRONT, SIDE or TOP, if the view is square on to that drawing or to its back."""
    axis = nearest_axis(sketch, view)
    return list(VIEWS)[axis] if _cosine(sketch, axis, view) > math.cos(SQUARE_ON) else None


def plane_axis(context: Context, sketch: Object, view: RegionView3D) -> int | None:
    """The sketch's axis that the plane lies across, if it does."""
    lock = context.scene.tool_settings.gpencil_sculpt.lock_axis
    if lock in LOCKS:
        return LOCKS.index(lock)
    return nearest_axis(sketch, view) if lock == "VIEW" and view_name(sketch, view) else None


def plane_normal(context: Context, sketch: Object, view: RegionView3D) -> Vector:
    if (axis := plane_axis(context, sketch, view)) is not None:
        return axis_of(sketch, axis)
    is_turned_by_cursor = context.scene.tool_settings.gpencil_sculpt.lock_axis == "CURSOR"
    return context.scene.cursor.matrix.col[2].xyz if is_turned_by_cursor else facing(view)


def has_plane(context: Context) -> bool:
    """Whether strokes land on this plane, and not where another of Blender's placements puts them."""
    return context.scene.tool_settings.gpencil_stroke_placement_view3d == "CURSOR"


def depth_along(context: Context, sketch: Object, normal: Vector) -> float:
    """From the sketch's origin to the plane."""
    return (context.scene.cursor.location - sketch.matrix_world.translation).dot(normal)


def set_depth(context: Context, sketch: Object, normal: Vector, depth: float) -> None:
    context.scene.cursor.location += normal * (depth - depth_along(context, sketch, normal))


def set_placement(context: Context, placement: str) -> None:
    """AXES, VIEW or SURFACE."""
    tools = context.scene.tool_settings
    tools.gpencil_stroke_placement_view3d = "SURFACE" if placement == "SURFACE" else "CURSOR"
    tools.gpencil_sculpt.lock_axis = "VIEW"
    untyped(context.scene).vrsketch_upright = placement == "AXES"
    if placement == "SURFACE":
        # Blender's default lifts strokes well off the surface, and the shape would grow to meet them.
        tools.gpencil_surface_offset = 0


def placement_of(context: Context) -> str:
    if context.scene.tool_settings.gpencil_stroke_placement_view3d == "SURFACE":
        return "SURFACE"
    return "AXES" if untyped(context.scene).vrsketch_upright else "VIEW"


def look_from(context: Context, sketch: Object | None, name: str) -> None:
    space = context.space_data
    if isinstance(space, SpaceView3D):
        turn = sketch.matrix_world.to_quaternion() if sketch else Quaternion()
        space.region_3d.view_rotation = turn @ Euler(VIEWS[name]).to_quaternion()
        space.region_3d.view_perspective = "ORTHO"
        space.region_3d.is_orthographic_side_view = True


def follow_views(context: Context, sketch: Object) -> None:
    """Turn the plane so that no viewport sees it edge-on."""
    tools, views = untyped(context.scene.tool_settings.gpencil_sculpt), [view for _, view in viewports(context)]
    lock = tools.lock_axis
    if placement_of(context) == "AXES":
        # Blender has one plane for all viewports, and only VIEW is right in each of several.
        lock = LOCKS[nearest_axis(sketch, views[0])] if len(views) == 1 else "VIEW"
    elif any(abs(plane_normal(context, sketch, view).dot(facing(view))) < math.sin(EDGE_ON) for view in views):
        lock = "VIEW"
    if lock != tools.lock_axis:
        tools.lock_axis = lock


def _cosine(sketch: Object, axis: int, view: RegionView3D) -> float:
    return abs(axis_of(sketch, axis).dot(facing(view)))
