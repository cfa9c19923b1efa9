"""Strokes in, meshes out: every stage, in order. Python, the command line and Blender all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from .geometry.arrays import Array, times
from .geometry.field import FineField
from .geometry.frame import UNFINISHED_REACH, Frame
from .geometry.heading import sketch_turn
from .geometry.mesh import Mesh
from .geometry.sketch import Sketch, densify
from .models.base import Model, Progress, quietly
from .models.default.prompt import ink_of
from .models.device import computing_in
from .models.paper.sampler import PaperModel
from .options import Options
from .reading.leftovers import dots_note, missed_dots, with_missed_lines
from .reading.objects import Scene, read_scene
from .reading.twins import mirror_twins
from .rules.completion import completed
from .rules.finish.fidelity import followed
from .rules.finish.thickness import apply_radii
from .rules.finish.tidy import tidied
from .rules.finish.topology import remeshed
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
) -> tuple[list[MadeObject], list[str]]:
    """The drawing's objects, each made on its own grid, and what to tell the user. `seeds` replace the options'."""
    if not sketch.checked().is_exact.any() and options.hollow is None:
        made, dots = _modelled(model, sketch, options, seeds, progress, rules)
        return made, [dots_note(sketch, dots)] if len(dots) else []
    # Imported here, as nothing else in generating needs the Manifold library.
    from .roles.objects import with_roles

    made, dots, own = [], np.arange(0), np.flatnonzero(~sketch.is_exact)
    if len(own):
        dense = replace(options, faces=None, quads=False)
        made, dots = _modelled(model, sketch.take(own), dense, seeds, progress, rules)
    progress("Joining", 0.9)
    joined, notes = with_roles([(own[one.strokes], one.meshes) for one in made], sketch, options, len(seeds))
    return [MadeObject(*one) for one in joined], ([dots_note(sketch, own[dots])] if len(dots) else []) + notes


def _modelled(
    model: Model, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress, rules: Rules
) -> tuple[list[MadeObject], Array]:
    """What the model makes of the strokes, and the indices of the dots that it does not show."""
    rules = BARE if isinstance(model, PaperModel) else rules

    progress("Reading strokes", 0)
    scene = read_scene(sketch.checked()) if rules.prepare else Scene.undivided(sketch.checked())
    drawings = [sketch.take(strokes) for strokes in scene.objects]
    twins = {} if options.mirror_axis is None else mirror_twins(drawings, options.mirror_axis)

    made: list[MadeObject] = []
    left_out = [scene.dots]
    for index, (strokes, drawing) in enumerate(zip(scene.objects, drawings, strict=True)):
        twin = twins.get(index)
        if twin and twin.index < index:
            meshes = [mesh.image(twin.axis, twin.plane) for mesh in made[twin.index].meshes]
        else:
            own = replace(options, symmetry=None) if twin else options
            meshes, dots = _shapes(model, drawing, own, seeds, _share(progress, index, len(drawings)), rules)
            left_out.append(strokes[dots[dots < len(strokes)]])
        made.append(MadeObject(strokes, meshes))
    return made, np.unique(np.concatenate(left_out))


def _shapes(
    model: Model, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress, rules: Rules
) -> tuple[list[Mesh], Array]:
    """One object's mesh for each seed, and the indices of the dots that some mesh does not show."""
    turn = sketch_turn(sketch) if rules.prepare and not options.symmetry else np.eye(3)
    points = times(sketch.points, turn.T)
    frame = Frame.around(points, 1 if options.finished else UNFINISHED_REACH)
    # Rounding removes the last bits that units and position leave, which half precision would magnify.
    sketch = sketch.moved(frame.to_model(points).round(6))
    if sketch.radii is not None:
        sketch = replace(sketch, radii=sketch.radii / frame.scale)
    if rules.prepare and not options.finished:
        sketch = completed(sketch)
    if options.mirror_axis is not None:
        sketch = sketch.with_image(options.mirror_axis)

    with torch.inference_mode(), computing_in(model.precision, model.device):
        fields = model.fields(sketch, options, seeds, progress)

    progress("Meshing", 0.8)
    dense, meshes, dots = densify(sketch), [], []
    for seed, field in zip(seeds, fields, strict=True):
        if rules.repair:
            field = _corrected(field, sketch, replace(options, seed=seed))
        mended = with_missed_lines(_mended(field, dense, options), dense) if rules.repair else field
        mesh = _meshed(_as_asked(mended, dense, options), dense, options, rules)
        dots.append(missed_dots(mesh, mended, dense))
        if rules.tidy:
            mesh = tidied(mesh, field, dense, options)
        mesh = remeshed(mesh, options)
        meshes.append(replace(mesh, vertices=times(frame.to_user(mesh.vertices), turn)))
    return meshes, np.concatenate(dots)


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


def make_mesh(model: Model, sketch: Sketch, options: Options, progress: Progress = quietly) -> Mesh:
    return make_meshes(model, sketch, options, [options.seed], progress)[0]


def _share(progress: Progress, index: int, count: int) -> Progress:
    return lambda stage, done: progress(stage, (index + done) / count)


def _corrected(field: FineField, sketch: Sketch, options: Options) -> FineField:
    ink = ink_of(sketch)[:, 0]
    field = deepen_sheets(field)
    if options.smoothing is not None and options.smoothing < 0.5:
        field = followed(field, ink, 1 - 2 * options.smoothing)
    if options.finished:
        field = confine(field, sketch)
    return restyled(field, options.seed, ink)


def _mended(field: FineField, dense: Sketch, options: Options) -> FineField:
    field = mend_sheets(mend_rods(field, dense, options.finished), dense)
    return field if options.preview else plug_pinholes(field)


def _as_asked(field: FineField, dense: Sketch, options: Options) -> FineField:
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
