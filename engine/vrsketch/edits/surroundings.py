"""What a model is told of the shape around a region."""

import numpy as np
from manifold3d import Manifold

from ..geometry.arrays import Array
from ..geometry.booleans import to_mesh
from ..geometry.distances import Distances
from ..geometry.drawing import Known
from ..geometry.frame import Frame
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from ..models.default.grids import COARSE_BAND
from ..options import Style
from ..synthesis.sketcher import draw_mesh
from .body import Body
from .region import Region

# How densely the surroundings are traced. More detail scores no better.
DETAIL = 0.6
# In the model's units: traced lines stop this far short of the new strokes' hull, and have a point this often.
CLEARANCE = 0.06
SPACING = 0.03


def known_shape(body: Distances, region: Region) -> Known:
    def known(points: Array) -> Array:
        return np.where(region.depth(points) > 0, np.nan, body(points, COARSE_BAND))

    return known


def traced(body: Body, frame: Frame, region: Region) -> Sketch:
    """A sketch of the body within the model's frame, but not in the region."""
    box = Manifold.cube([2 * frame.scale] * 3, center=True).translate(frame.centre)
    mesh = to_mesh(body.around(box, frame.scale / 10).solid() ^ box)
    if not len(mesh.faces):
        return Sketch.join([])
    sketch = draw_mesh(Mesh(frame.to_model(mesh.vertices), mesh.faces), Style(detail=DETAIL)).resample(SPACING)
    if not (is_kept := region.depth(sketch.points) < region.margin - CLEARANCE).any():
        return Sketch.join([])
    sketch = sketch.keep(is_kept)
    return sketch.take(np.flatnonzero(sketch.counts > 1))
