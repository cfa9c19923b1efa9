"""Import and export of sketches, through the engine's readers and writers."""

from pathlib import Path

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Menu, Operator, OperatorFileListElement
from bpy_extras.io_utils import ExportHelper, ImportHelper, poll_file_object_drop

from vrsketch import VRSketchError

from ..stubs import filepath_of, untyped
from .base import reporting


class WithUpAxis:
    up: EnumProperty(
        name="Up",
        description="Choose the file's up axis",
        items=[("AUTO", "Usual", "Y for OBJ, and Z for the others"), ("Z", "Z", ""), ("Y", "Y", "")],
    )

    def up_axis(self) -> str | None:
        return None if self.up == "AUTO" else self.up.lower()


class VRSKETCH_OT_import_sketch(WithUpAxis, Operator, ImportHelper):
    """Load 3D sketches as Grease Pencil strokes"""

    bl_idname = "vrsketch.import_sketch"
    bl_label = "Import Sketch"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.curves;*.json;*.obj;*.tilt;*.latk;*.svg;*.ply", options={"HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        # Files that were dropped need no browser.
        return (
            self.execute(context)
            if self.directory and self.files
            else untyped(ImportHelper).invoke(self, context, event)
        )

    def execute(self, context: Context) -> set[str]:
        from vrsketch import read_sketch

        from ..scene.drawing import add_sketch, select_only

        paths = [Path(bpy.path.abspath(self.directory), file.name) for file in self.files if file.name]
        objects = []
        for path in paths or [Path(bpy.path.abspath(filepath_of(self)))]:
            try:
                objects.append(add_sketch(context, path.stem, read_sketch(path, self.up_axis())))
            except VRSketchError as error:
                self.report({"ERROR"}, str(error))
        if not objects:
            return {"CANCELLED"}
        select_only(context, objects)
        return {"FINISHED"}


class VRSKETCH_OT_export_sketch(WithUpAxis, Operator, ExportHelper):
    """Save the selected sketches, or the annotations, as you see them"""

    bl_idname = "vrsketch.export_sketch"
    bl_label = "Export Sketch"

    filter_glob: StringProperty(default="*.curves;*.json;*.obj", options={"HIDDEN"})

    @property
    def filename_ext(self) -> str:
        """The name that the user types chooses the format."""
        suffix = Path(filepath_of(self)).suffix
        return suffix if suffix.lower() in (".json", ".obj") else ".curves"

    @reporting
    def execute(self, context: Context) -> set[str]:
        from vrsketch import write_sketch

        from ..scene.targets import whole_sketch

        write_sketch(whole_sketch(context), bpy.path.abspath(filepath_of(self)), self.up_axis())
        return {"FINISHED"}


class VRSKETCH_FH_sketch(FileHandler):
    bl_label = "3D Sketch"
    bl_import_operator = VRSKETCH_OT_import_sketch.bl_idname
    bl_file_extensions = ".curves;.json;.obj;.tilt;.latk;.svg;.ply"

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(untyped(poll_file_object_drop)(context))


def _import_item(menu: Menu, context: Context) -> None:
    menu.layout.operator(
        VRSKETCH_OT_import_sketch.bl_idname, text="3D Sketch (.curves/.json/.obj/.tilt/.latk/.svg/.ply)"
    )


def _export_item(menu: Menu, context: Context) -> None:
    menu.layout.operator(VRSKETCH_OT_export_sketch.bl_idname, text="3D Sketch (.curves/.json/.obj)")


CLASSES = (VRSKETCH_OT_import_sketch, VRSKETCH_OT_export_sketch, VRSKETCH_FH_sketch)


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_import_item)
    bpy.types.TOPBAR_MT_file_export.append(_export_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_item)
    bpy.types.TOPBAR_MT_file_import.remove(_import_item)
