"""Generating shapes, and sketches of meshes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Operator

from vrsketch import Style, VRSketchError

from .. import backend, live
from ..client import Job
from ..properties import active_settings, options_of, record_of, step_variation
from .base import WorkerOperator, reporting
from .edits import apply_edits

if TYPE_CHECKING:
    from ..scene.precheck import Precheck
    from ..scene.results import Shape
    from ..scene.targets import Target


class ShapeOperator(WorkerOperator):
    """Makes the full shapes of `targets`. Those that are locked are edited by their new strokes."""

    def targets(self, context: Context) -> "list[Target]":
        raise NotImplementedError

    def plan(self, context: Context) -> list[Job]:
        from ..scene.edits import divided

        self._targets, self._edits = divided(context, self.targets(context))
        self._shapes: dict[Job, list[Shape]] = {}
        self._precheck: Precheck | None = None
        self._is_checked = False
        jobs = [Job(target.sketch, options_of(target.settings), apart=True) for target in self._targets]
        return jobs + [edit.job(context) for edit in self._edits]

    def is_prepared(self, context: Context, jobs: list[Job]) -> bool:
        from ..scene.precheck import Precheck
        from ..scene.results import results_of

        builders = [shape.builder for _, shapes in self._made(jobs) for shape in shapes]
        if self._is_checked:
            return True
        if self._precheck:
            self._is_checked = self._precheck.step(context)
        elif all(builder.step() for builder in builders):
            earlier = [obj for target in self._targets for obj in results_of(context, target)]
            self._precheck = Precheck(context, earlier, builders)
        return False

    def apply(self, context: Context, jobs: list[Job]) -> None:
        from ..scene.results import place_results

        live.drop_pending()
        apply_edits(context, self._edits, jobs[len(self._targets) :])
        for target, shapes in self._made(jobs):
            for kept in place_results(context, target, shapes):
                self.report({"INFO"}, f"{kept.name} has been changed, so it is kept")

    def _made(self, jobs: list[Job]) -> "Iterator[tuple[Target, list[Shape]]]":
        from ..scene.results import shapes_of

        for target, job in zip(self._targets, jobs, strict=False):
            if job.result:
                if job not in self._shapes:
                    self._shapes[job] = shapes_of(target, job, preview=False)
                yield target, self._shapes[job]


class VRSKETCH_OT_generate_shape(ShapeOperator):
    bl_idname = "vrsketch.generate_shape"
    bl_label = "Generate Shape"
    bl_options = {"UNDO"}

    variation: IntProperty(name="Variation", description="Move the seed by this much", options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.variation:
            return f"Show the {'next' if properties.variation > 0 else 'previous'} shape that this sketch allows"
        return "Make a mesh from the selected sketch, or from the annotations"

    def targets(self, context: Context) -> "list[Target]":
        from ..scene.targets import find_targets

        step_variation(context, self.variation)
        return find_targets(context)

    def plan(self, context: Context) -> list[Job]:
        if not (jobs := super().plan(context)):
            self.report({"INFO"}, "The shape is locked. Draw new strokes to edit it, or unlock it")
        return jobs


class VRSKETCH_OT_choose_variation(ShapeOperator):
    bl_idname = "vrsketch.choose_variation"
    bl_label = "Choose Variation"
    bl_options = {"UNDO", "INTERNAL"}

    number: IntProperty(name="Variation", min=1)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Make variation {properties.number}"

    def targets(self, context: Context) -> "list[Target]":
        from ..scene.targets import find_targets

        step_variation(context, self.number - 1 - active_settings(context).seed)
        return find_targets(context)


class VRSKETCH_OT_finish_drafts(ShapeOperator):
    """Make the full shape of each draft that Live has left"""

    bl_idname = "vrsketch.finish_drafts"
    bl_label = "Finish Drafts"
    bl_options = {"UNDO", "INTERNAL"}

    def targets(self, context: Context) -> "list[Target]":
        return live.unfinished(context)


class VRSKETCH_OT_keep_shape(Operator):
    """Keep this shape as it is, so that generating again makes another"""

    bl_idname = "vrsketch.keep_shape"
    bl_label = "Keep"
    bl_options = {"UNDO"}

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..scene.results import is_replaceable, results_of
        from ..scene.targets import find_targets

        results = [
            obj
            for target in find_targets(context)
            for obj in results_of(context, target)
            if is_replaceable(context, obj) and (not target.only or obj.session_uid in target.only)
        ]
        if not results:
            raise VRSketchError("Generate a shape first")
        for obj in results:
            record_of(obj).fingerprint = ""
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
        from ..scene.shown import read_meshes

        objects = list(context.view_layer.objects.selected)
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


CLASSES = (
    VRSKETCH_OT_generate_shape,
    VRSKETCH_OT_choose_variation,
    VRSKETCH_OT_finish_drafts,
    VRSKETCH_OT_keep_shape,
    VRSKETCH_OT_mesh_to_sketch,
    VRSKETCH_OT_restart_engine,
)
