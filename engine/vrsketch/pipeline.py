"""Strokes in, meshes out: every stage, in order. Python, the command line and Blender all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from .geometry.arrays import times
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


def make_meshes(
    model: Model,
    sketch: Sketch,
    options: Options,
    seeds: Sequence[int],
    progress: Progress = quietly,
    rules: Rules = Rules(),
) -> list[Mesh]:
    """A mesh for each of `seeds`, which take the place of the options' own."""
    rules = BARE if isinstance(model, PaperModel) else rules

    progress("Reading strokes", 0)
    sketch = sketch.checked()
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
    dense, meshes = densify(sketch), []
    for seed, field in zip(seeds, fields, strict=True):
        if rules.repair:
            field = _corrected(field, sketch, replace(options, seed=seed))
        mended = _mended(field, dense, options) if rules.repair else field
        mesh = _meshed(_as_asked(mended, dense, options), dense, options, rules)
        if rules.tidy:
            mesh = tidied(mesh, field, dense, options)
        mesh = remeshed(mesh, options)
        meshes.append(replace(mesh, vertices=times(frame.to_user(mesh.vertices), turn)))
    return meshes


def make_mesh(model: Model, sketch: Sketch, options: Options, progress: Progress = quietly) -> Mesh:
    return make_meshes(model, sketch, options, [options.seed], progress)[0]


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
