"""The model's part in an edit: the region of the strokes is made anew, on a grid of its own, within the known rest."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import torch
from manifold3d import Manifold
from scipy import ndimage

from ..geometry.arrays import Array
from ..geometry.booleans import to_solid
from ..geometry.distances import Distances
from ..geometry.drawing import Drawing
from ..geometry.field import FINE_BAND, FineField
from ..geometry.frame import EXTENT, Frame
from ..geometry.isosurface import extract_surface
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch, densify
from ..models.device import computing_in
from ..options import Options
from ..pipeline import make_mesh
from ..reading.leftovers import with_missed_lines
from ..roles.outline import size_of
from ..rules.finish.tidy import tidied
from ..rules.finish.topology import remeshed
from .job import Job
from .region import Region
from .surroundings import known_shape, traced

# In the model's units: half the longest side of the strokes, which leaves the model much of the body to go by.
STROKE_REACH = 0.42
LARGEST_REACH = 0.8
# In the model's units: how far the region reaches beyond them. Where old surface is given up, less is safer.
ADDING_MARGIN = 0.25
REMAKING_MARGIN = 0.14
# Cells along the grid on which the known shape is measured.
KNOWN_CELLS = 64
# In cells: solid that is farther than this from the old surface is new, and the part reaches this much beyond it.
CLEARLY_NEW = 1
ROOT = 4
# In the field's units, which run from -1 to 1: enough to leave nothing of the part beyond its root.
SINKING = 2.5
# In the model's units: the depth of the region's border, within which the new surface blends into the old.
BLEND = 0.1
# In cells: old surface that is this near to the new stays, in the region's middle and at its border.
AGREEMENT = (0.2, 0.6)
# In cells: distances are cut off here, as the model's are.
CUT_OFF = 2.2


def drawn_volume(job: Job, sketch: Sketch) -> Manifold:
    """What the strokes make by themselves."""
    return to_solid(make_mesh(job.model(), sketch, job.shaping, job.progress))


@dataclass(frozen=True)
class Remade:
    """On one grid, in the model's frame: the `new` shape, the `old` one, and each node's `depth` in the region."""

    frame: Frame
    new: FineField
    old: Distances
    depth: Array
    dense: Sketch
    options: Options

    @classmethod
    def of(cls, job: Job, sketch: Sketch, covered: Array, keeps_solid: bool) -> Remade:
        """The region is the hull of the `covered` points. Unless it `keeps_solid`, the tips beyond go with it."""
        frame = Frame.around(covered, STROKE_REACH)
        # The model has learnt shapes that fill its grid.
        frame = replace(frame, scale=min(frame.scale, max(job.body.size, size_of(covered) / LARGEST_REACH) / 2))
        body = job.body.near(*frame.to_user(np.outer((-1.2, 1.2), [EXTENT] * 3))).mesh
        body = Mesh(frame.to_model(body.vertices), body.faces)
        sketch = Sketch(frame.to_model(sketch.points).round(6), sketch.counts)
        rough = Distances.of(body, np.full(3, -EXTENT), np.full(3, EXTENT), 2 * EXTENT / KNOWN_CELLS)
        region = Region.around(frame.to_model(covered), ADDING_MARGIN if keeps_solid else REMAKING_MARGIN)
        if not keeps_solid:
            region = region.with_loose_ends(rough)

        model = job.model()
        known = known_shape(rough, region) if model.reads_known else None
        drawing = Drawing(Sketch.join([traced(job.body, frame, region), sketch]), known=known)
        with torch.inference_mode(), computing_in(model.precision, model.device):
            (field,) = model.fields(drawing, job.shaping, [job.options.seed], job.progress)
        job.progress("Meshing", 0.7)
        dense, field = densify(sketch), _within(field, region.box)
        field = with_missed_lines(field, dense)
        last = field.origin + (np.array(field.values.shape) - 1.5) * field.cell
        old = Distances.of(body, field.origin, last, field.cell)
        return cls(frame, field, old, region.depths_on(field), dense, job.shaping)

    def part(self) -> Manifold:
        """What the new shape adds near the strokes, and a root in the old one."""
        values = np.maximum(self.new.values, -self.depth / FINE_BAND)
        # A skin over a hollow would seal it in.
        air = ndimage.label(np.pad((values >= 0) & ~self.old.inside, 1, constant_values=True))[0][1:-1, 1:-1, 1:-1]
        values[ndimage.maximum_filter(air > 1, 3) & (air != 1)] = -1
        pieces, _ = ndimage.label((values < 0) & ~ndimage.maximum_filter(self.old.inside, 2 * CLEARLY_NEW + 1))
        nodes = ((self.dense.points - self.new.origin) / self.new.cell).round().astype(int)
        around = (nodes[:, None] + 2 * (np.indices((3, 3, 3)).reshape(3, -1).T - 1)).clip(0, np.array(values.shape) - 1)
        drawn = np.bincount(pieces[tuple(around.reshape(-1, 3).T)], minlength=pieces.max() + 1) > 0
        drawn[0] = False
        # Away from what is new, the model has only copied the old surface, so there the part sinks under it.
        is_near = ndimage.maximum_filter(drawn[pieces], 2 * ROOT + 1).astype(np.float32)
        sinking = 1 - ndimage.uniform_filter(is_near, 2 * ROOT - 1)
        return self._solid(values.clip(-1) + SINKING * sinking**2, is_tidied=True)

    def changes(self) -> tuple[Manifold, Manifold]:
        """What to add to the old shape, and what to take from it. Both dive under its surface where it is to stay."""
        cell, old = self.new.cell, np.where(self.old.inside, -CUT_OFF, CUT_OFF).astype(np.float32)
        nodes = np.nonzero(self.old.band(CUT_OFF * cell) & (self.depth > -2 * cell))
        old[nodes] = self.old(np.transpose(nodes) * cell + self.new.origin, CUT_OFF * cell) / cell
        share = (self.depth / BLEND).clip(0, 1)
        share = share * share * (3 - 2 * share)
        blended = old + share * (self.new.values * (FINE_BAND / cell) - old)
        slack, outside = AGREEMENT[1] + share * (AGREEMENT[0] - AGREEMENT[1]), -self.depth / cell
        added = np.maximum.reduce([blended + slack, outside, -old - 1.5])
        taken = np.maximum.reduce([slack - blended, outside, old - 1.5])
        return self._solid(_near(added, old > 0)), self._solid(_near(taken, old < 0))

    def _solid(self, values: Array, is_tidied: bool = False) -> Manifold:
        if values.min() >= 0:
            return Manifold()
        mesh = extract_surface(values.clip(-1, 1).astype(np.float32), self.new.origin, self.new.cell)
        mesh = remeshed(tidied(mesh, self.dense, self.options) if is_tidied else mesh, self.options)
        return to_solid(Mesh(self.frame.to_user(mesh.vertices), mesh.faces))


def _near(values: Array, is_change: Array) -> Array:
    """The solid of these values only near where it changes something, which keeps it small."""
    return np.where(ndimage.maximum_filter((values < 0) & is_change, 7), values, np.maximum(values, 1))


def _within(field: FineField, box: Array) -> FineField:
    """On the nodes that cover a box, and a few around it."""
    first = np.floor((box[0] - field.origin) / field.cell).astype(int) - 3
    last = np.ceil((box[1] - field.origin) / field.cell).astype(int) + 4
    before, after = (-first).clip(0), (last - field.values.shape).clip(0)
    values = np.pad(field.values, np.c_[before, after], constant_values=1)
    return FineField(
        values[tuple(map(slice, first + before, last + before))], field.origin + first * field.cell, field.cell
    )
