"""Generating shapes, and sketches of meshes."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Operator

from vrsketch import Style, VRSketchError

from .. import backend, live
from ..client import Job
from ..properties import active_settings, options_of
from .base import WorkerOperator, reporting


class VRSKETCH_OT_generate_shape(WorkerOperator):
    bl_idname = "vrsketch.generate_shape"
    bl_label = "Generate Shape"
    bl_options = {"UNDO"}

    variation: IntProperty(name="Variation", description="Move the seed by this much", options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def description(cls, context: Context, properties: Operator) -> str:
        if properties.variation:
            return f"Show the {'next' if properties.variation > 0 else 'previous'} shape that this sketch allows"
        return "Make a mesh from the selected sketch, or from the annotations"

    def plan(self, context: Context) -> list[Job]:
        from ..scene.targets import find_targets

        active_settings(context).seed += self.variation
        self._targets = find_targets(context)
        self._builders: dict[Job, Any] = {}
        return [Job(target.sketch, options_of(target.settings)) for target in self._targets]

    def is_prepared(self, jobs: list[Job]) -> bool:
        return all(self._builder(job).step() for job in jobs if job.result)

    def _builder(self, job: Job) -> Any:
        from ..scene.meshes import MeshBuilder

        return self._builders.setdefault(job, MeshBuilder(job.result, sharp_edges=True))

    def apply(self, context: Context, jobs: list[Job]) -> None:
        from ..scene.results import place_result, results_of

        # No preview of these strokes may take the place of their full shape.
        live.state.pending.clear()
        for target, job in zip(self._targets, jobs, strict=True):
            live.note_request(target)
            if job.result:
                earlier = results_of(context, target)
                if place_result(context, target, self._builder(job)) not in earlier and earlier:
                    self.report({"INFO"}, f"{earlier[0].name} has been changed, so it is kept beside the new shape")


class VRSKETCH_OT_keep_shape(Operator):
    """Keep this shape as it is, so that generating again makes another"""

    bl_idname = "vrsketch.keep_shape"
    bl_label = "Keep"
    bl_options = {"UNDO"}

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..scene.results import is_untouched, results_of
        from ..scene.targets import find_targets

        results = [obj for target in find_targets(context) for obj in results_of(context, target) if is_untouched(obj)]
        if not results:
            raise VRSketchError("Generate a shape first")
        for obj in results:
            obj.vrsketch.fingerprint = ""
        self.report({"INFO"}, f"Kept {', '.join(obj.name for obj in results)}")
        return {"FINISHED"}


class VRSKETCH_OT_mesh_to_sketch(WorkerOperator):
    """Draw the selected meshes as strokes, to edit them and generate again"""

    bl_idname = "vrsketch.mesh_to_sketch"
    bl_label = "Mesh to Sketch"
    bl_options = {"REGISTER", "UNDO"}

    output: EnumProperty(name="As", items=[("GREASE_PENCIL", "Grease Pencil", ""), ("CURVES", "Curves", "")])
    detail: FloatProperty(name="Detail", default=Style.detail, min=0, max=1, subtype="FACTOR")
    hand_error: FloatProperty(
        name="Hand Error",
        description="Let strokes stray by this share of the size",
        min=0,
        max=10,
        subtype="PERCENTAGE",
    )
    hatching: IntProperty(name="Hatching", description="Add this many patches of parallel lines", min=0, max=50)
    seed: IntProperty(name="Seed", min=0)
    color_by_order: BoolProperty(name="Color by Order", description="Color strokes from purple to yellow")

    def plan(self, context: Context) -> list[Job]:
        from ..scene.meshes import read_meshes

        objects = [obj for obj in context.view_layer.objects.selected if obj.type == "MESH"]
        mesh = read_meshes(context, objects)
        self._name = f"{objects[0].name} Sketch"
        return [Job(mesh, Style(self.seed, self.detail, self.hand_error, self.hatching))]

    def apply(self, context: Context, jobs: list[Job]) -> None:
        from ..scene.drawing import add_sketch, color_by_order, select_only

        obj = add_sketch(context, self._name, jobs[0].result, self.output == "CURVES")
        if self.color_by_order and self.output != "CURVES":
            color_by_order(obj)
        select_only(context, [obj])


class VRSKETCH_OT_restart_engine(Operator):
    """Start the engine anew, with the current preferences"""

    bl_idname = "vrsketch.restart_engine"
    bl_label = "Restart Engine"

    @reporting
    def execute(self, context: Context) -> set[str]:
        backend.stop()
        backend.start()
        return {"FINISHED"}


CLASSES = (VRSKETCH_OT_generate_shape, VRSKETCH_OT_keep_shape, VRSKETCH_OT_mesh_to_sketch, VRSKETCH_OT_restart_engine)
