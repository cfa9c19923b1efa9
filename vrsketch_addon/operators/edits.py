"""Editing a mesh with strokes, and locking a shape so that further strokes edit it."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Event, Operator, SpaceView3D
from mathutils import Vector

from vrsketch import VRSketchError

from .. import live
from ..client import Job
from ..edit_records import MODES, edit_mode, edits_of, set_edit_mode
from ..properties import record_of
from ..stubs import operators
from .base import WorkerOperator, reporting

if TYPE_CHECKING:
    from ..scene.edits import Edit

# In radii of the mesh: from this far it leaves room around it to draw in.
VIEW_DISTANCE = 4.5


def apply_edits(context: Context, edits: "list[Edit]", jobs: list[Job]) -> None:
    from ..scene.edits import apply_edit

    for edit, job in zip(edits, jobs, strict=True):
        if not job.error:
            apply_edit(context, edit, job.result or None)


class VRSKETCH_OT_edit_shape(WorkerOperator):
    """Change the selected mesh, or else the sketch's own shape, by the new strokes. With none, redo the last edit"""

    bl_idname = "vrsketch.edit_shape"
    bl_label = "Edit Shape"
    bl_options = {"UNDO"}

    mode: EnumProperty(name="Mode", items=MODES, options={"SKIP_SAVE"})
    for_live: BoolProperty(options={"SKIP_SAVE", "HIDDEN"})

    def plan(self, context: Context) -> list[Job]:
        from ..scene.edits import asked_edit

        if self.properties.is_property_set("mode"):
            set_edit_mode(context.scene, self.mode)
        self._edits = live.wanted_edits(context) if self.for_live else [asked_edit(context, edit_mode(context.scene))]
        return [edit.job(context) for edit in self._edits]

    def apply(self, context: Context, jobs: list[Job]) -> None:
        apply_edits(context, self._edits, jobs)


class VRSKETCH_OT_lock_shape(Operator):
    bl_idname = "vrsketch.lock_shape"
    bl_label = "Lock Shape"
    bl_options = {"UNDO"}

    lock: BoolProperty(name="Lock", default=True, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.lock:
            return "Keep this shape as it is, so that further strokes add to it, cut it or reshape it"
        return "Make the whole shape from all strokes again. If it has been edited, the new one is a copy"

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..scene.edits import forget_last_edit
        from ..scene.results import is_replaceable, results_of
        from ..scene.targets import find_targets
        from ..scene.used_strokes import remember

        found = [
            (target, obj)
            for target in find_targets(context)
            for obj in results_of(context, target, locked_too=True)
            if obj.is_editable and obj.visible_get() and (not target.only or obj.session_uid in target.only)
        ]
        if not found:
            raise VRSketchError("Generate a shape first. To edit another mesh, select it along with the sketch")
        if self.lock and any(record_of(obj).is_preview and is_replaceable(context, obj) for _, obj in found):
            operators().finish_drafts()
        for target, obj in found:
            if not edits_of(obj).used:
                remember(obj, [source.object for source in record_of(obj).sources], target.marks)
            # Among several, one that was kept stays set aside.
            is_meant = len(found) == 1 or bool(target.only or record_of(obj).fingerprint)
            edits_of(obj).is_locked = self.lock and is_meant
            if not self.lock:
                forget_last_edit(obj)
        live.drop_pending()
        return {"FINISHED"}


class VRSKETCH_OT_draw_on_mesh(Operator):
    """Start a sketch through the middle of the selected mesh, whose strokes add to it, cut it or reshape it"""

    bl_idname = "vrsketch.draw_on_mesh"
    bl_label = "Draw on Mesh"
    bl_options = {"UNDO"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        """A script gets no edits that it has not asked for."""
        if (result := self.execute(context)) == {"FINISHED"}:
            live.switch(context, True)
        return result

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..scene.edits import selected_meshes

        if len(meshes := selected_meshes(context)) != 1:
            raise VRSketchError("Select one mesh to draw on")
        corners = [meshes[0].matrix_world @ Vector(corner) for corner in meshes[0].bound_box]
        context.scene.cursor.location = middle = sum(corners, Vector()) / len(corners)
        operators().new_sketch()
        if isinstance(space := context.space_data, SpaceView3D):
            for view in (space.region_3d, *space.region_quadviews):
                view.view_location, view.view_distance = middle, VIEW_DISTANCE * (corners[0] - middle).length
        meshes[0].select_set(True)
        return {"FINISHED"}


CLASSES = (VRSKETCH_OT_edit_shape, VRSKETCH_OT_lock_shape, VRSKETCH_OT_draw_on_mesh)
