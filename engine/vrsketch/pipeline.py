"""Strokes in, meshes out: every stage, in order. Python, the command line and Blender all come through here."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch

from .geometry.arrays import Array, times
from .geometry.drawing import Drawing
from .geometry.field import FineField
from .geometry.frame import Frame
from .geometry.heading import sketch_turn
from .geometry.mesh import Mesh
from .geometry.sketch import Sketch, densify
from .models.base import Model, Progress, quietly
from .models.default.prompt import ink_of
from .models.device import computing_in
from .models.paper.sampler import PaperModel
from .options import Options
from .reading.leftovers import dots_note, missed_dots, strokes_to_show, with_missed_lines
from .reading.objects import Scene, read_scene
from .reading.twins import mirror_twins
from .reading.views import IN_3D, as_drawing, find_views
from .recent import Recent
from .rules.completion import completed
from .rules.finish.dress import Palette, dressed
from .rules.finish.fidelity import followed
from .rules.finish.stretch import is_blade, stretch_for
from .rules.finish.thickness import apply_radii
from .rules.finish.tidy import tidied
from .rules.finish.topology import budget_shares, remeshed
from .rules.repair.bounds import confine
from .rules.repair.gaps import join_pieces
from .rules.repair.outlines import mend_sheets
from .rules.repair.pinholes import plug_pinholes
from .rules.repair.rods import mend_rods
from .rules.repair.sheets import deepen_sheets
from .rules.variations import restyled


@dataclass(frozen=True)
class Rules:
    """Which hand-written stages run around the network."""

    prepare: bool = True
    repair: bool = True
    tidy: bool = True


# What the network itself makes of a sketch.
RAW = Rules(repair=False, tidy=False)
# The paper's model is run as the paper describes it.
BARE = Rules(prepare=False, repair=False, tidy=False)


@dataclass(frozen=True)
class MadeObject:
    """One object of a drawing: the indices of its strokes, and its mesh for each seed."""

    strokes: Array
    meshes: list[Mesh]


def make_objects(
    model: Model,
    sketch: Sketch,
    options: Options,
    seeds: Sequence[int],
    progress: Progress = quietly,
    rules: Rules = Rules(),
    recent: Recent | None = None,
) -> tuple[list[MadeObject], list[str]]:
    """The drawing's objects, each made on its own grid, and what to tell the user. `seeds` replace the options'."""
    made, notes = _bare_objects(model, sketch, options, seeds, progress, rules, recent)
    return _dressed(made, sketch, options) if rules.tidy and not options.preview else made, notes


def _dressed(objects: list[MadeObject], sketch: Sketch, options: Options) -> list[MadeObject]:
    palette, shifts = Palette.of(sketch), np.zeros((len(sketch), 3))
    if sketch.spreads is not None and sketch.spreads.any():
        from .roles.solids import exact_strokes

        for stroke in exact_strokes(sketch, options):
            shifts[stroke.index] = stroke.shifts[0]
    # A stroke with a spread stands for its two copies.
    copies = Sketch.join([sketch.moved(sketch.points + side * shifts[sketch.owners]) for side in (1, -1)])
    kinds, adds = np.tile(palette.kinds, 2), sketch.labels.get("roles", np.full(len(sketch), "")) != "cut"

    def one(made: MadeObject) -> MadeObject:
        own = made.strokes[adds[made.strokes]]
        own = np.concatenate([own, len(sketch) + own[shifts[own].any(axis=1)]])
        meshes = [dressed(mesh, copies.take(own), kinds[own], palette, options.mirror_axis) for mesh in made.meshes]
        return replace(made, meshes=meshes)

    return list(map(one, objects))


def _bare_objects(
    model: Model,
    sketch: Sketch,
    options: Options,
    seeds: Sequence[int],
    progress: Progress,
    rules: Rules,
    recent: Recent | None,
) -> tuple[list[MadeObject], list[str]]:
    if not sketch.checked().is_exact.any() and options.hollow is None:
        made, dots = _modelled(model, sketch, options, seeds, progress, rules, recent)
        return made, [dots_note(sketch, dots)] if len(dots) else []
    # Imported here, as nothing else in generating needs the Manifold library.
    from .roles.objects import with_roles

    made, dots, own = [], np.arange(0), np.flatnonzero(~sketch.is_exact)
    if len(own):
        dense = replace(options, faces=None, quads=False)
        made, dots = _modelled(model, sketch.take(own), dense, seeds, progress, rules, recent)
    progress("Joining", 0.9)
    joined, notes = with_roles([(own[one.strokes], one.meshes) for one in made], sketch, options, len(seeds))
    return [MadeObject(*one) for one in joined], ([dots_note(sketch, own[dots])] if len(dots) else []) + notes


def _modelled(
    model: Model,
    sketch: Sketch,
    options: Options,
    seeds: Sequence[int],
    progress: Progress,
    rules: Rules,
    recent: Recent | None,
) -> tuple[list[MadeObject], Array]:
    """What the model makes of the strokes, and the indices of the dots that it does not show."""
    rules = BARE if isinstance(model, PaperModel) else rules

    progress("Reading strokes", 0)
    options = options if model.reads_views else replace(options, read="3d")
    scene = _scene(sketch.checked(), options) if rules.prepare else Scene.undivided(sketch.checked())
    drawings = [sketch.take(strokes) for strokes in scene.objects]
    twins = {} if options.mirror_axis is None else mirror_twins(drawings, options.mirror_axis)

    shares = budget_shares(drawings, {index: twin.index for index, twin in twins.items()})
    made: list[MadeObject] = []
    left_out = [scene.dots]
    for index, (strokes, drawing) in enumerate(zip(scene.objects, drawings, strict=True)):
        twin = twins.get(index)
        if twin and twin.index < index:
            meshes = [mesh.image(twin.axis, twin.plane) for mesh in made[twin.index].meshes]
        else:
            own = replace(options, symmetry=None) if twin else options
            own = own.for_share(shares[index])
            make = partial(_shapes, model, drawing, own, seeds, _share(progress, index, len(drawings)), rules)
            settings = weakref.ref(model), own, tuple(seeds), rules
            meshes, dots = recent.get(drawing, settings, make) if recent and len(drawings) > 1 else make()
            left_out.append(strokes[dots[dots < len(strokes)]])
        made.append(MadeObject(strokes, meshes))
    return made, np.unique(np.concatenate(left_out))


def _shapes(
    model: Model, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress, rules: Rules
) -> tuple[list[Mesh], Array]:
    """One object's mesh for each seed, and the indices of the dots that some mesh does not show."""
    drawing, turn = _squared_up(sketch, options, rules)
    if rules.prepare and not (options.finished or model.imagines or drawing.views):
        drawing = Drawing(completed(drawing.strokes))
    # A stroke's radius cannot be stretched, and an unfinished sketch may not stay slender.
    stretch = stretch_for(drawing) if rules.tidy and options.finished and not options.use_radius else np.ones(3)
    drawing = drawing.changed(lambda strokes: strokes.moved(strokes.points * stretch))
    frame = Frame.around(drawing.box())
    if rules.prepare and options.finished and options.symmetry != "z" and not drawing.views:
        frame = frame.standing(drawing.box())
    with torch.inference_mode(), computing_in(model.precision, model.device):
        if not options.finished:
            frame = frame.then(model.room_for(_as_shown(drawing, frame, options), options))
        drawing = _as_shown(drawing, frame, options)
        fields = model.fields(drawing, options, seeds, progress)
    sketch = drawing.placed()

    progress("Meshing", 0.8)
    meshes, dots = [], []
    for seed, field in zip(seeds, fields, strict=True):
        field, dense = strokes_to_show(field, drawing)
        if rules.repair:
            field = _corrected(field, sketch, options)
        if rules.repair and seed and not model.imagines:
            field = restyled(field, seed, densify(drawing.joined()).points)
        mended = with_missed_lines(_mended(field, dense, options), dense) if rules.repair else field
        mesh = _meshed(_as_asked(mended, dense, options), dense, options, rules)
        dots.append(missed_dots(mesh, mended, dense))
        if rules.tidy:
            mesh = tidied(mesh, dense, options)
        mesh = remeshed(mesh, options)
        meshes.append(replace(mesh, vertices=times(frame.to_user(mesh.vertices) / stretch, turn)))
    return meshes, np.concatenate(dots)


def _scene(sketch: Sketch, options: Options) -> Scene:
    """Crossed views show one object, however far apart their strokes are."""
    scene = read_scene(sketch)
    drawn = np.setdiff1d(np.arange(len(sketch)), scene.dots)
    if len(scene.objects) > 1 and len(set(find_views(sketch.take(drawn), options.read)[0]) - {IN_3D}) > 1:
        return Scene([drawn], scene.dots)
    return scene


def _squared_up(sketch: Sketch, options: Options, rules: Rules) -> tuple[Drawing, Array]:
    """The strokes and views after the turn that lays them along the axes, and that turn."""
    may_turn = rules.prepare and not options.symmetry
    axes, turn = find_views(sketch, options.read, may_turn)
    # As a view, a blade's outline would be made as deep as it is wide.
    if options.read == "auto" and len(set(axes) - {IN_3D}) == 1 and is_blade(sketch):
        axes, turn = find_views(sketch, "3d", may_turn)
    if may_turn and (axes == IN_3D).all():
        turn = sketch_turn(sketch)
    return as_drawing(sketch.moved(times(sketch.points, turn.T)), axes), turn


def _as_shown(drawing: Drawing, frame: Frame, options: Options) -> Drawing:
    """The drawing in the model's frame, with its mirror image if a symmetry is asked for."""

    def shown(sketch: Sketch) -> Sketch:
        sketch = sketch.moved(frame.to_model(sketch.points))
        if sketch.radii is not None:
            sketch = replace(sketch, radii=sketch.radii / frame.scale)
        return sketch if options.mirror_axis is None else sketch.with_image(options.mirror_axis)

    return drawing.changed(shown)


def one_mesh_a_seed(objects: list[MadeObject]) -> list[Mesh]:
    return [Mesh.join(meshes) for meshes in zip(*(made.meshes for made in objects), strict=True)]


def make_meshes(
    model: Model,
    sketch: Sketch,
    options: Options,
    seeds: Sequence[int],
    progress: Progress = quietly,
    rules: Rules = Rules(),
) -> list[Mesh]:
    """For timing and scoring, where there is no user to tell anything."""
    return one_mesh_a_seed(make_objects(model, sketch, options, seeds, progress, rules)[0])


def make_mesh(
    model: Model, sketch: Sketch, options: Options, progress: Progress = quietly, rules: Rules = Rules()
) -> Mesh:
    return make_meshes(model, sketch, options, [options.seed], progress, rules)[0]


def _share(progress: Progress, index: int, count: int) -> Progress:
    return lambda stage, done: progress(stage, (index + done) / count)


def _corrected(field: FineField, sketch: Sketch, options: Options) -> FineField:
    field = deepen_sheets(field)
    if options.smoothing is not None and options.smoothing < 0.5:
        field = followed(field, ink_of(sketch)[:, 0], 1 - 2 * options.smoothing)
    if options.finished and len(sketch):
        field = confine(field, sketch)
    return field


def _mended(field: FineField, dense: Sketch, options: Options) -> FineField:
    field = mend_sheets(mend_rods(field, dense, options.finished), dense)
    return field if options.preview else plug_pinholes(field)


def _as_asked(field: FineField, dense: Sketch, options: Options) -> FineField:
    if options.fine and not options.preview:
        # The finer grid can follow turns of the strokes that the model's could not.
        fidelity = 0.5 if options.smoothing is None else 1 - options.smoothing
        field = followed(field.doubled(), dense.points, fidelity)
    if options.mirror_axis is not None:
        field = replace(field, values=(field.values + np.flip(field.values, options.mirror_axis)) / 2)
    if options.use_radius:
        field = apply_radii(field, dense)
    return field.halved() if options.preview else field


def _meshed(field: FineField, dense: Sketch, options: Options, rules: Rules) -> Mesh:
    pieces = field.pieces()
    if rules.repair and (joined := join_pieces(field, pieces, dense, options.mirror_axis)):
        pieces = joined.pieces()
    return pieces.without_debris(dense)
