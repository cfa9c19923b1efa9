"""The help that the paper's model does not get: a sketch is squared up and completed, and a shape mended and tidied."""

import numpy as np
from scipy.spatial import KDTree

from .arrays import Array, mirrored
from .completing import completed
from .field import FineField
from .flattening import flatten_faces
from .frame import Frame
from .generation import Generator
from .heading import squaring_turn
from .ironing import iron
from .joining import join_pieces
from .mesh import Mesh
from .meshing import Pieces
from .model.grids import FINE_BAND
from .options import Options
from .outlines import mend_sheets
from .pinholes import plug_pinholes
from .rods import mend_rods
from .sketch import Sketch

# In the model's units: the relief that is taken for the hand's error, with the steadiest and the shakiest hand.
HAND_ERRORS = (0.006, 0.028)


class AssistedGenerator(Generator):
    def squaring(self, sketch: Sketch) -> Array:
        sketch = sketch.moved(Frame.around(sketch.points).to_model(sketch.points).round(6))
        even = sketch.resample(max(0.04, sketch.travel[-1] / 3000))
        return squaring_turn(even.points, even.steps)

    def completed(self, sketch: Sketch) -> Sketch:
        return completed(sketch)

    def mesh(self, field: FineField, dense: Sketch, options: Options) -> Mesh:
        mended = mend_sheets(mend_rods(field, dense, options.finished), dense)
        mesh = super().mesh(mended if options.preview else plug_pinholes(mended), dense, options)
        tidy = flatten_faces(mesh, _hand_error(field, dense, options.smoothing))
        if not options.preview:
            tidy = iron(tidy, max(2 * (options.smoothing or 0) - 1, 0))
        return tidy if options.mirror_axis is None else _moved_alike(mesh, tidy, options.mirror_axis)

    def pieces(self, field: FineField, dense: Sketch, options: Options) -> Pieces:
        pieces = field.pieces()
        joined = join_pieces(field, pieces, dense, options.mirror_axis)
        return pieces if joined is None else joined.pieces()


def _hand_error(field: FineField, dense: Sketch, smoothing: float | None) -> float:
    """Unless the user says, it shows in how far the strokes are from the surface."""
    if smoothing is not None:
        return float(np.interp(smoothing, (0, 1), HAND_ERRORS))
    return float(np.clip(2.6 * FINE_BAND * np.median(np.abs(field(dense.points[::4]))), *HAND_ERRORS))


def _moved_alike(symmetric: Mesh, moved: Mesh, axis: int) -> Mesh:
    """Give each vertex the mean of its own move and of its mirror image's."""
    moves = moved.vertices - symmetric.vertices
    partners = KDTree(symmetric.vertices, balanced_tree=False).query(mirrored(symmetric.vertices, axis))[1]
    return Mesh(symmetric.vertices + (moves + mirrored(moves[partners], axis)) / 2, symmetric.faces)
