"""Generating, applying and splitting parts, and running, showing, importing and exporting their programs."""

import re
from pathlib import Path

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Menu, Object, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from vrsketch import VRSketchError

from ..client import Job
from ..operators.base import WorkerOperator, reporting
from ..properties import options_of, record_of
from ..stubs import filepath_of, untyped
from .records import assembly_of, part_of, parts_of, program_of


def current_assembly(context: Context) -> Object | None:
    """In the Text Editor, the one whose program is open, if there is one. Else the active object's."""
    active, text = assembly_of(context.view_layer.objects.active), getattr(context, "edit_text", None)
    if text is None:
        return active
    return next((obj for obj in (active, *context.scene.objects) if obj and program_of(obj).text == text), None)


class VRSKETCH_OT_generate_parts(WorkerOperator):
    """Make editable boxes from the selected sketch or mesh"""

    bl_idname = "vrsketch.generate_parts"
    bl_label = "Generate Parts"
    bl_options = {"UNDO"}

    seed: IntProperty(name="Seed", description="Pick one of the ways to split the shape", min=0)

    def plan(self, context: Context) -> list[Job]:
        from ..scene.results import is_replaceable, results_of
        from ..scene.shown import read_meshes
        from ..scene.strokes import is_solid
        from ..scene.targets import find_targets, selected_sketches

        solids = [obj for obj in context.view_layer.objects.selected if not part_of(obj).key and is_solid(context, obj)]
        # For each job, the objects that it comes from, and the generated shape that is to follow its parts.
        self._origins: list[tuple[tuple[int, ...], int | None]] = []
        if solids and set(selected_sketches(context)) <= set(solids):
            follower = solids[0].session_uid if len(solids) == 1 and record_of(solids[0]).version else None
            self._origins.append((tuple(obj.session_uid for obj in solids), follower))
            return [Job(read_meshes(context, solids), parts_seed=self.seed)]
        jobs = []
        for target in find_targets(context):
            shapes = [obj.session_uid for obj in results_of(context, target) if is_replaceable(context, obj)]
            self._origins.append((target.sources, shapes[0] if len(shapes) == 1 else None))
            jobs.append(Job(target.sketch, options_of(target.settings), parts_seed=self.seed))
        return jobs

    def apply(self, context: Context, jobs: list[Job]) -> None:
        from ..scene.drawing import select_only
        from .objects import add_assembly, is_as_generated, remove_assembly

        in_scene = {obj.session_uid: obj for obj in context.scene.objects}
        earlier = [obj for obj in in_scene.values() if program_of(obj).generated]
        done = [(job.result, *origin) for job, origin in zip(jobs, self._origins, strict=True) if job.result]
        select_only(context, [])
        for holder in earlier:
            made_from = {source.object and source.object.session_uid for source in program_of(holder).sources}
            if any(made_from == set(sources) for _, sources, _ in done) and is_as_generated(holder):
                remove_assembly(holder)
        for parts, sources, follower in done:
            objects = [in_scene[source] for source in sources if source in in_scene]
            holder = add_assembly(context, f"{objects[0].name if objects else 'Sketch'} Parts", parts)
            record = program_of(holder)
            record.generated, record.generated_matrix = record.applied, holder.matrix_basis
            if follower in in_scene and not part_of(in_scene[follower]).leader:
                record.follower = in_scene[follower]
            for obj in objects:
                record.sources.add().object = obj
            select_only(context, [max(parts_of(holder), key=lambda obj: part_of(obj).size[0] * part_of(obj).size[1])])


class AssemblyOperator(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a part")
        return current_assembly(context) is not None


class VRSKETCH_OT_run_program(AssemblyOperator):
    """Update the parts from their program's text"""

    bl_idname = "vrsketch.run_program"
    bl_label = "Run Program"
    bl_options = {"UNDO"}

    @reporting
    def execute(self, context: Context) -> set[str]:
        from .objects import apply_program, text_of

        holder = current_assembly(context)
        try:
            apply_program(holder, text_of(holder).as_string())
        except VRSketchError as error:
            if line := re.match(r"line (\d+)", str(error)):
                text_of(holder).cursor_set(int(line[1]) - 1)
            raise
        return {"FINISHED"}


class VRSKETCH_OT_apply_parts(AssemblyOperator):
    """Make the present shape final: the mesh keeps its bend, and the boxes around it and their sliders go"""

    bl_idname = "vrsketch.apply_parts"
    bl_label = "Apply Parts"
    bl_options = {"UNDO"}

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..scene.drawing import select_only
        from .objects import apply_assembly

        select_only(context, [obj for obj in apply_assembly(current_assembly(context)) if obj.visible_get()])
        return {"FINISHED"}


class VRSKETCH_OT_split_parts(WorkerOperator):
    """Cut the mesh into a closed object for each box. The mesh and the boxes are kept, and hidden"""

    bl_idname = "vrsketch.split_parts"
    bl_label = "Split into Parts"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not ((holder := current_assembly(context)) and program_of(holder).follower and parts_of(holder)):
            cls.poll_message_set("Select a part, and choose its Mesh")
            return False
        return super().poll(context)

    def plan(self, context: Context) -> list[Job]:
        from ..scene.shown import read_meshes
        from .objects import seen_boxes

        holder = current_assembly(context)
        self._holder, self._names = holder.session_uid, [obj.name for obj in parts_of(holder)]
        boxes = seen_boxes(context, holder)
        return [Job(read_meshes(context, [program_of(holder).follower]), boxes=boxes.poses.tolist())]

    def apply(self, context: Context, jobs: list[Job]) -> None:
        from ..scene.drawing import select_only
        from .pieces import add_pieces

        holder = next((obj for obj in context.view_layer.objects if obj.session_uid == self._holder), None)
        if not (holder and (source := program_of(holder).follower)):
            raise VRSketchError("The parts or their mesh were deleted meanwhile")
        pieces = add_pieces(context, jobs[0].result, self._names, source)
        # Disabled, and not just hidden, so that exporters pass them over.
        for obj in (holder, source, *parts_of(holder)):
            obj.hide_viewport = obj.hide_render = True
        select_only(context, pieces)


class VRSKETCH_OT_edit_program(AssemblyOperator):
    """Open the parts' program in a Text Editor"""

    bl_idname = "vrsketch.edit_program"
    bl_label = "Edit Program"

    def execute(self, context: Context) -> set[str]:
        from .objects import text_of

        text = text_of(current_assembly(context))
        editor = next((area for area in context.screen.areas if area.type == "TEXT_EDITOR"), None)
        if editor is None:
            if not context.area or bpy.ops.screen.area_split(direction="VERTICAL", factor=0.4) != {"FINISHED"}:
                self.report({"ERROR"}, f"There is no room here. Open {text.name} in a Text Editor")
                return {"CANCELLED"}
            editor = context.screen.areas[-1]
            editor.type = "TEXT_EDITOR"
        space = untyped(editor.spaces.active)
        space.text, space.top = text, 0
        return {"FINISHED"}


class VRSKETCH_OT_import_program(Operator, ImportHelper):
    """Load a ShapeAssembly program as editable parts"""

    bl_idname = "vrsketch.import_program"
    bl_label = "Import Part Program"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.txt", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        from vrsketch.assembly.files import read_parts

        from ..scene.drawing import select_only
        from .objects import add_assembly

        path = Path(bpy.path.abspath(filepath_of(self)))
        select_only(context, [add_assembly(context, path.stem, read_parts(path))])
        return {"FINISHED"}


class VRSKETCH_OT_export_program(AssemblyOperator, ExportHelper):
    """Save the selected parts' program, with its placement beside it"""

    bl_idname = "vrsketch.export_program"
    bl_label = "Export Part Program"

    filename_ext = ".txt"
    filter_glob: StringProperty(default="*.txt", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        from vrsketch.assembly.files import write_parts

        from .objects import stored_parts

        path = bpy.path.ensure_ext(bpy.path.abspath(filepath_of(self)), self.filename_ext)
        write_parts(stored_parts(current_assembly(context)), path)
        return {"FINISHED"}


def _import_item(menu: Menu, context: Context) -> None:
    menu.layout.operator(VRSKETCH_OT_import_program.bl_idname, text="Part Program (.txt)")


def _export_item(menu: Menu, context: Context) -> None:
    menu.layout.operator(VRSKETCH_OT_export_program.bl_idname, text="Part Program (.txt)")


def _run_button(menu: Menu, context: Context) -> None:
    if context.edit_text and current_assembly(context):
        menu.layout.operator(VRSKETCH_OT_run_program.bl_idname, icon="MOD_BUILD")


CLASSES = (
    VRSKETCH_OT_generate_parts,
    VRSKETCH_OT_run_program,
    VRSKETCH_OT_apply_parts,
    VRSKETCH_OT_split_parts,
    VRSKETCH_OT_edit_program,
    VRSKETCH_OT_import_program,
    VRSKETCH_OT_export_program,
)
_ITEMS = (
    ("TOPBAR_MT_file_import", _import_item),
    ("TOPBAR_MT_file_export", _export_item),
    ("TEXT_MT_editor_menus", _run_button),
)


def register() -> None:
    for menu, item in _ITEMS:
        # In a narrow Text Editor, the end of the header is out of sight.
        (getattr(bpy.types, menu).prepend if item is _run_button else getattr(bpy.types, menu).append)(item)


def unregister() -> None:
    for menu, item in _ITEMS:
        getattr(bpy.types, menu).remove(item)
