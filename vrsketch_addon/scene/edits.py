"""Deciding which strokes edit which mesh, and keeping the last edit open to being drawn again."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Mesh, Object

from vrsketch import Sketch, VRSketchError
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.patch import Patch

from ..client import Job
from ..edit_records import edit_mode, edits_of
from ..properties import options_of, record_of
from ..stubs import mesh_of
from . import ownership
from .buffers import is_same_place, read, transform
from .patches import triangles_of, write_patched
from .results import is_in_place, results_from, results_of
from .strokes import is_sketch
from .targets import Target, selected_sketches, whole_target
from .temporary import world_matrix
from .used_strokes import in_last_edit, remember, used_by

# In sizes of the new strokes: beyond this gap from a result that locked itself, they draw another object.
NEAR = 0.35
# In sizes of the strokes: in Live, those within this gap of the last edit's continue it, as the next ring does.
CONTINUING = 1.5
# In sizes of the last edit's strokes: a smaller move of them is rounding.
UNMOVED = 1e-3
# This many vertices of a mesh are enough to tell which of several the strokes are nearest to.
PROBES = 2000


@dataclass(frozen=True)
class Edit:
    """One edit of the object with the session id `mesh`. Like a target, it holds no reference into Blender.

    `strokes` and `earlier` are indices into the target's: those that it applies, and those that the mesh shows already.
    `again` takes back the last edit first. `state` and `matrix` say how the object was when this was planned.
    """

    mesh: int
    target: Target
    strokes: Array
    earlier: Array
    mode: str
    again: bool
    state: str
    matrix: Any

    def job(self, context: Context) -> Job:
        if not len(self.strokes):
            return Job(None, result=[])
        obj = _find(context, self.mesh)
        mesh = triangles_of(edits_of(obj).before if self.again else mesh_of(obj), self.matrix)
        settings = self.target.settings | {"topology": "DENSE"}
        return Job(self.target.sketch.take(self.strokes), options_of(settings), edited=mesh, mode=self.mode.lower())


def selected_meshes(context: Context) -> list[Object]:
    objects = context.view_layer.objects.selected
    return [obj for obj in objects if obj.type == "MESH" and mesh_of(obj).polygons and not is_sketch(context, obj)]


def asked_edit(context: Context, mode: str) -> Edit:
    """Of the selected mesh, or else of the sketch's own shape. With no new strokes, the last edit is made again."""
    meshes, target = selected_meshes(context), whole_target(context)
    if len(meshes) > 1:
        raise VRSketchError("Select only one mesh along with the sketch")
    if not (meshes := meshes or _own_shapes(context, target)):
        raise VRSketchError("Select the mesh to edit along with the sketch")
    is_new = ~np.any([used_by(obj, target.sources, target.marks) for obj in meshes], axis=0)
    if is_new.any() and len(meshes) > 1:
        obj = _nearest(context, meshes, target.sketch.take(np.flatnonzero(is_new)))
    else:
        obj = max(meshes, key=lambda obj: edits_of(obj).last_count > 0)
    if not (edit := _plan(context, obj, target, is_new, mode, even_unchanged=True)):
        raise VRSketchError(f"Draw new strokes on {obj.name} first")
    return edit


def divided(context: Context, targets: list[Target], live: bool = False) -> tuple[list[Target], list[Edit]]:
    """What is still to be generated once the locked results have their strokes, and the edits of those results."""
    left, edits = [], []
    for target in targets:
        results = results_of(context, target, locked_too=True)
        used = {obj: used_by(obj, target.sources, target.marks) for obj in results}
        is_new = ~np.any([np.zeros(len(target.sketch), bool), *used.values()], axis=0)
        locked = [obj for obj in results if edits_of(obj).is_locked]
        drawn_on = _drawn_on(context, _current(used), target, is_new) if is_new.any() else None
        if drawn_on and drawn_on not in locked:
            locked.append(drawn_on)
        for obj in locked:
            plan = _plan(context, obj, target, is_new & (obj == drawn_on), edit_mode(context.scene), live=live)
            edits += [plan] if plan else []
        is_taken = np.any([is_new & bool(drawn_on), *(used[obj] for obj in locked)], axis=0)
        is_wanted = not target.only or not {obj.session_uid for obj in locked}.issuperset(target.only)
        if not is_taken.any():
            left.append(target)
        elif is_wanted and len(rest := np.flatnonzero(~is_taken)):
            left.append(replace(target, sketch=target.sketch.take(rest), marks=target.marks.take(rest)))
    return left, edits


def edited_mesh(context: Context) -> Object | None:
    """The one mesh that is selected along with a sketch that has no shape of its own."""
    meshes, sources = selected_meshes(context), {obj.session_uid for obj in selected_sketches(context)}
    return meshes[0] if len(meshes) == 1 and sources and not results_from(context, sources) else None


def live_edits(context: Context) -> list[Edit] | None:
    """None if there is no `edited_mesh`."""
    if not (obj := edited_mesh(context)):
        return None
    target = whole_target(context)
    is_new = ~used_by(obj, target.sources, target.marks)
    edit = _plan(context, obj, target, is_new, edit_mode(context.scene), live=True)
    return [edit] if edit else []


def apply_edit(context: Context, edit: Edit, patch: Patch | None) -> Object:
    obj = _find(context, edit.mesh)
    edits, data = edits_of(obj), mesh_of(obj)
    if obj.mode != "OBJECT" or _state(obj) != edit.state or not is_same_place(world_matrix(context, obj), edit.matrix):
        raise VRSketchError(f"{obj.name} was changed while its edit was being made. Try again")
    sources = [_find(context, source) for source in edit.target.sources]
    if data.users - data.use_fake_user > 1:
        # A linked duplicate keeps the mesh as it is.
        data = obj.data = data.copy()
    if not edit.again:
        forget_last_edit(obj)
        edits.before = data.copy()
        edits.before.name = f".{data.name} Before Edit"
    write_patched(edits.before, patch, edit.matrix, data)
    remember(obj, sources, edit.target.marks.take(np.append(edit.earlier, edit.strokes)), len(edit.strokes))
    edits.is_locked, edits.last_mode, edits.after = bool(record_of(obj).version), edit.mode, _state(obj)
    edits.matrix = edit.matrix
    if patch is None:
        forget_last_edit(obj)
    else:
        edits.last_place = _place(edit.target.sketch.take(edit.strokes), edit.matrix).tolist()
    return obj


def forget_last_edit(obj: Object) -> None:
    edits = edits_of(obj)
    before, edits.before, edits.last_count = edits.before, None, 0
    if before and not before.users:
        bpy.data.meshes.remove(before)


def _plan(
    context: Context,
    obj: Object,
    target: Target,
    is_new: Array,
    mode: str,
    live: bool = False,
    even_unchanged: bool = False,
) -> Edit | None:
    edits, used = edits_of(obj), used_by(obj, target.sources, target.marks)
    last = in_last_edit(obj, target.sources, target.marks)
    if last is None and not is_new.any():
        return None
    _check_editable(obj)
    state, again = _state(obj), False
    if last is not None and edits.before and edits.after == state:
        is_redrawn = last.sum() < edits.last_count
        if not is_new.any():
            again = is_redrawn or even_unchanged or _has_moved(context, obj, target.sketch.take(np.flatnonzero(last)))
            mode = mode if even_unchanged else edits.last_mode
        else:
            again = is_redrawn or (live and mode == edits.last_mode and _continues(target.sketch, last, is_new))
    if not again and not is_new.any():
        return None
    strokes = is_new | last if again and last is not None else is_new
    earlier = np.flatnonzero(used & ~strokes)
    return Edit(
        obj.session_uid, target, np.flatnonzero(strokes), earlier, mode, again, state, world_matrix(context, obj)
    )


def _check_editable(obj: Object) -> None:
    if not (obj.is_editable and mesh_of(obj).is_editable) or mesh_of(obj).override_library:
        raise VRSketchError(f"{obj.name} is linked from another file. Make it local first")
    if obj.mode != "OBJECT":
        raise VRSketchError(f"Put {obj.name} in Object Mode first")
    if any(modifier.type == "MULTIRES" for modifier in obj.modifiers):
        raise VRSketchError(f"An edit would spoil the Multires detail of {obj.name}. Apply that modifier first")


def _own_shapes(context: Context, target: Target) -> list[Object]:
    """The meshes in sight that show some of the sketch's strokes, or were last edited with it."""
    meshes = (obj for obj in context.scene.objects if obj.type == "MESH" and edits_of(obj).used and obj.visible_get())
    return [
        obj
        for obj in meshes
        if used_by(obj, target.sources, target.marks).any()
        or in_last_edit(obj, target.sources, target.marks) is not None
    ]


def _current(used: dict[Object, Array]) -> list[Object]:
    """The results in sight, without those that a newer one of the same strokes has taken over from."""
    shown = [obj for obj in used if obj.visible_get()]
    return [
        obj
        for obj in shown
        if edits_of(obj).is_locked
        or not any((used[obj] & used[other]).any() and other.session_uid > obj.session_uid for other in shown)
    ]


def _drawn_on(context: Context, shown: list[Object], target: Target, is_new: Array) -> Object | None:
    """The result that the new strokes edit, if the one that they are nearest to is locked or has been worked on."""
    if not any(edits_of(obj).is_locked or _is_worked_on(context, obj) for obj in shown):
        return None
    strokes = target.sketch.take(np.flatnonzero(is_new))
    obj = _nearest(context, shown, strokes)
    if edits_of(obj).is_locked and (len(shown) == 1 or edit_mode(context.scene) == "CUT"):
        return obj
    box = transform(np.array(obj.bound_box), world_matrix(context, obj))
    is_near = _gap(box, strokes.points) < NEAR * np.ptp(strokes.points, axis=0).max()
    return obj if is_near and (edits_of(obj).is_locked or _is_worked_on(context, obj)) else None


def _is_worked_on(context: Context, obj: Object) -> bool:
    """Such a result locks itself. One that was kept or moved has been set aside, and is left alone."""
    record = record_of(obj)
    if not (record.fingerprint and edits_of(obj).used and ownership.is_at_hand(obj) and is_in_place(context, obj)):
        return False
    is_editable = mesh_of(obj).users == 1 and not any(modifier.type == "MULTIRES" for modifier in obj.modifiers)
    return is_editable and record.fingerprint != ownership.result_fingerprint(obj)


def _nearest(context: Context, meshes: list[Object], strokes: Sketch) -> Object:
    """Of two that are as near, the first."""
    points = strokes.points[:: 1 + len(strokes.points) // 64]

    def gap(obj: Object) -> float:
        vertices = read(mesh_of(obj).vertices, "co", np.float32, 3)
        vertices = transform(vertices[:: 1 + len(vertices) // PROBES], world_matrix(context, obj))
        return float(np.linalg.norm(vertices[:, None] - points, axis=2).min(initial=np.inf))

    return min(meshes, key=gap) if len(meshes) > 1 else meshes[0]


def _gap(points: Array, others: Array) -> float:
    """Between their boxes."""
    return float(max((points.min(axis=0) - others.max(axis=0)).max(), (others.min(axis=0) - points.max(axis=0)).max()))


def _place(strokes: Sketch, matrix: Any) -> Array:
    points = transform(strokes.points, matrix.inverted_safe())
    return np.concatenate([points.min(axis=0), points.max(axis=0), points.mean(axis=0)])


def _has_moved(context: Context, obj: Object, last: Sketch) -> bool:
    """Strokes that are left behind when the mesh is moved have not."""
    before, now = np.array(edits_of(obj).last_place), _place(last, world_matrix(context, obj))
    size = (before[3:6] - before[:3]).max()
    return bool(np.abs(now - before).max() > UNMOVED * size) and is_same_place(
        world_matrix(context, obj), edits_of(obj).matrix
    )


def _continues(sketch: Sketch, last: Array, new: Array) -> bool:
    points = [sketch.points[mask[sketch.owners]] for mask in (last, new)]
    return _gap(*points) < CONTINUING * max(np.ptp(own, axis=0).max() for own in points)


def _find(context: Context, uid: int) -> Object:
    if found := next((obj for obj in context.scene.objects if obj.session_uid == uid), None):
        return found
    raise VRSketchError("The mesh or the sketch was deleted while its edit was being made")


def _state(obj: Object) -> str:
    """A checksum of everything that going back to an earlier mesh would lose."""
    data, checksum = mesh_of(obj), 0
    for values in _beside_attributes(data, bool(obj.vertex_groups)):
        checksum = zlib.crc32(values.tobytes(), checksum)
    return f"{ownership.fingerprint(data)} {checksum:08x}"


def _beside_attributes(data: Mesh, has_groups: bool) -> Iterator[Array]:
    for key in data.shape_keys.key_blocks if data.shape_keys else ():
        yield read(key.points, "co", np.float32, 3)
    if data.has_custom_normals:
        yield read(data.corner_normals, "vector", np.float32, 3)
    if has_groups:
        yield ownership.weights(data)
