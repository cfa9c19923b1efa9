"""What the add-on stores in .blend files. Enum numbers are stored, so they must never change."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from vrsketch import Options
from vrsketch.options import FACE_RANGE, MAX_STEPS

from .stubs import attach, untyped

FORMAT_VERSION = 2
# The material that marks a Grease Pencil object as a sketch.
INK_NAME = "Sketch Ink"


class VRSKETCH_Settings(bpy.types.PropertyGroup):
    scope: EnumProperty(
        name="From",
        items=[
            ("WHOLE", "Whole Sketch", "Make one shape from all visible strokes", 0),
            ("SELECTED", "Selected Strokes", "Make one shape from the strokes that are selected in Edit Mode", 1),
            ("LAYERS", "Each Layer", "Make one shape for each layer or curve object, each in full detail", 2),
        ],
    )
    seed: IntProperty(name="Seed", description="Pick one of the shapes that the sketch allows", min=0)
    steps: IntProperty(
        name="Steps",
        description="Take this many denoising steps. Zero is the model's own number",
        min=0,
        soft_max=30,
        max=MAX_STEPS,
    )
    detail: EnumProperty(
        name="Detail",
        items=[
            ("DRAFT", "Draft", "Make a quarter of the faces", 1),
            ("FULL", "Full", "Make a crisp mesh with UVs", 0),
            ("FINE", "Fine", "Follow the strokes on a grid twice as fine, which is slower", 2),
        ],
        default="FULL",
    )
    use_fidelity: BoolProperty(name="Set Fidelity", description="Choose the fidelity, rather than judge by the strokes")
    fidelity: FloatProperty(
        name="Fidelity",
        description="Follow each stroke closely (1), or take the strokes as rough (0)",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    symmetry: EnumProperty(
        name="Force Symmetry",
        description="Make the shape mirror along a world axis, about the middle of the sketch",
        items=[(name, name.title(), "", number) for number, name in enumerate(("NONE", "X", "Y", "Z"))],
    )
    complete: BoolProperty(name="Unfinished Sketch", description="Add the parts that are not drawn yet")
    use_radius: BoolProperty(name="Stroke Thickness", description="Make single lines as thick as they were drawn")
    read: EnumProperty(
        name="Read",
        description="Choose what flat strokes mean",
        items=[
            ("AUTO", "Read Automatically", "Take drawings that cross for views, and other strokes as they lie", 0),
            ("VIEWS", "Read as Views", "Take the strokes on the front, side and top planes for views of one object", 1),
            ("3D", "Read in 3D", "Take each stroke for a line on the object, just where it lies", 2),
        ],
    )
    use_hollow: BoolProperty(name="Hollow", description="Leave only a wall, and open a level top")
    wall: FloatProperty(
        name="Wall",
        description="Leave a wall this thick. Zero judges by the size",
        subtype="DISTANCE",
        min=0,
        step=1,
    )
    topology: EnumProperty(
        name="Faces",
        items=[
            ("DENSE", "Dense Triangles", "Keep all detail, for sculpting", 0),
            ("BUDGET", "Face Budget", "Make at most a number of triangles", 1),
            ("QUADS", "Dense Quads", "Make small, even quads", 2),
            ("FLOW", "Quad Budget", "Make at most a number of quads", 3),
        ],
    )
    face_count: IntProperty(
        name="Count",
        description="Make at most this many faces, or the fewest that keep every part",
        default=5000,
        min=FACE_RANGE[0],
        soft_max=20_000,
        max=FACE_RANGE[1],
    )

    def snapshot(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in VRSKETCH_Settings.__annotations__}

    def restore(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            setattr(self, name, value)


def options_of(settings: dict[str, Any], preview: bool = False) -> Options:
    return Options(
        seed=settings["seed"],
        steps=settings["steps"] or None,
        finished=not settings["complete"],
        smoothing=1 - settings["fidelity"] if settings["use_fidelity"] else None,
        symmetry=None if settings["symmetry"] == "NONE" else settings["symmetry"].lower(),
        read=settings["read"].lower(),
        hollow=settings["wall"] if settings["use_hollow"] else None,
        use_radius=settings["use_radius"],
        preview=preview or settings["detail"] == "DRAFT",
        fine=settings["detail"] == "FINE" and not preview,
        faces=settings["face_count"] if settings["topology"] in ("BUDGET", "FLOW") and not preview else None,
        quads=settings["topology"] in ("QUADS", "FLOW") and not preview,
    )


class VRSKETCH_Source(bpy.types.PropertyGroup):
    object: PointerProperty(type=bpy.types.Object)


class VRSKETCH_Record(bpy.types.PropertyGroup):
    """How an object was generated. Other objects have version 0."""

    version: IntProperty()
    # With no sources, the sketch is the annotations.
    sources: CollectionProperty(type=VRSKETCH_Source)
    # Which of their strokes, and what all of them looked like then. See `scene.targets`.
    part: StringProperty()
    roster: StringProperty()
    # Checksums of those strokes, and of the ones among them that this object was made from.
    digest: StringProperty()
    own_digest: StringProperty()
    is_preview: BoolProperty()
    settings: PointerProperty(type=VRSKETCH_Settings)
    # How VRSketch left the object. See `scene.ownership`.
    fingerprint: StringProperty()
    materials: StringProperty()
    label: StringProperty()
    bounds: FloatVectorProperty(size=6)
    matrix: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    matrix_in_sketch: FloatVectorProperty(size=(4, 4), subtype="MATRIX")


def record_of(obj: bpy.types.Object) -> VRSKETCH_Record:
    return untyped(obj).vrsketch


def scene_settings(scene: bpy.types.Scene) -> VRSKETCH_Settings:
    return untyped(scene).vrsketch


def active_settings(context: bpy.types.Context) -> VRSKETCH_Settings:
    """A result that is selected without its sketch shows its own settings."""
    chosen = context.view_layer.objects.selected
    results = [obj for obj in chosen if record_of(obj).version and obj.is_editable]
    return record_of(results[0]).settings if len(results) == len(chosen) == 1 else scene_settings(context.scene)


def step_variation(context: bpy.types.Context, step: int) -> None:
    settings = active_settings(context)
    settings.seed += step
    if step and settings == scene_settings(context.scene):
        untyped(context.scene).vrsketch_variation = settings.seed


def show_settings(scene: bpy.types.Scene, result: bpy.types.Object) -> None:
    """Make the result's settings the scene's, as when the user comes back to its sketch."""
    settings = record_of(result).settings
    scene_settings(scene).restore(settings.snapshot())
    untyped(scene).vrsketch_variation = settings.seed


def leave_sketch(scene: bpy.types.Scene) -> None:
    """Drop the choices that were about one sketch. A seed that a script has set stays."""
    settings = scene_settings(scene)
    settings.use_hollow, settings.wall, settings.read = False, 0, "AUTO"
    if settings.seed == untyped(scene).vrsketch_variation:
        settings.seed = 0


CLASSES = (VRSKETCH_Settings, VRSKETCH_Source, VRSKETCH_Record)


def register() -> None:
    attach(bpy.types.Scene, "vrsketch", PointerProperty, type=VRSKETCH_Settings)
    attach(bpy.types.Scene, "vrsketch_variation", IntProperty)
    attach(bpy.types.Object, "vrsketch", PointerProperty, type=VRSKETCH_Record)


def unregister() -> None:
    del untyped(bpy.types.Object).vrsketch
    del untyped(bpy.types.Scene).vrsketch_variation
    del untyped(bpy.types.Scene).vrsketch
