"""Strokes that were exported as tubes or ribbons, as Gravity Sketch and Open Brush do, turned back into lines.

Each connected piece of the mesh is cut into slices by the distance from one of its ends. The slices' centres are
the stroke. That does not depend on the order of vertices, on caps, or on how the faces were split.
"""

import numpy as np

from ..geometry.arrays import Array, ranks, unit
from ..geometry.chains import chain_edges
from ..geometry.edges import edge_table
from ..geometry.graphs import components
from ..geometry.sketch import Sketch
from ..geometry.weld import welded
from .conventions import check_point_count
from .graph_search import path_lengths
from .polygons import Polygons

# As a share of the drawing's size. Exporters split vertices at seams, and those this near are one again.
WELD = 1e-6
# A tube is this many times longer than its girth. Measured along its edges, a cube has up to 1.5.
SLENDER_TUBE = 2.0
# A ribbon is this many times longer than its width. Measured along its edges, a square has up to 4.
SLENDER_RIBBON = 6.0
# As a share of the drawing's size. A piece of more girth, such as a table top, is no stroke however long it is.
STOUTEST = 0.6
# The share of the area that strokes must have. Furniture has slender parts too, but seldom this much of them.
STROKE_SHARE = 0.8
# As a share of the drawing's size. Smaller pieces are dabs and end caps, and do not make the file a model.
DAB = 0.1
# As a share of the drawing's size. The model sees nothing finer, so hair-thin strokes get no more slices than this.
THINNEST_SLICE = 0.004


def strokes_of_tubes(vertices: Array, polygons: Polygons) -> Sketch:
    """No strokes if the faces are mostly those of a model. Broad pieces among the tubes are given by their edges."""
    vertices, faces = welded(vertices, polygons.fans(), WELD)
    if not len(faces):
        return Sketch.join([])
    (edges, face_edges, _, _), size = edge_table(faces), np.ptp(vertices, axis=0).max()
    piece = components(edges[:, 0], edges[:, 1], len(vertices))
    lengths = np.linalg.norm(vertices[edges[:, 0]] - vertices[edges[:, 1]], axis=1)
    along, length = _along_pieces(edges, lengths, piece)
    a, b, c = vertices[faces.T]
    area = np.bincount(piece[faces[:, 0]], np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)
    girth = area / length
    # A ribbon has a border along both sides, and a tube at most round its ends.
    border = np.bincount(piece[edges[:, 0]], lengths * (np.bincount(face_edges) == 1))
    is_ribbon = border > 1.5 * length
    is_slender = length > girth * np.where(is_ribbon, SLENDER_RIBBON, SLENDER_TUBE)
    is_stroke = is_slender & (girth < STOUTEST * size)
    if area[is_stroke].sum() <= STROKE_SHARE * area[is_stroke | (length > DAB * size)].sum():
        return Sketch.join([])

    # A slice is as thick as its stroke is wide. Thicker ones would round the corners, and thinner ones would zigzag.
    slices = np.ceil(length / np.maximum(np.where(is_ribbon, girth, girth / np.pi), THINNEST_SLICE * size))
    check_point_count(int(slices[is_stroke].sum()))
    # Just under the count of slices, so that the far end does not get a slice of its own.
    level = along * ((slices - 1e-6) / length)[piece]
    tubes = face_edges.reshape(-1, 3)[is_stroke[piece[faces[:, 0]]]]
    broad = edges[~is_stroke[piece[edges[:, 0]]]]
    return Sketch.join([_centre_lines(vertices, edges, tubes, level), chain_edges(vertices, broad)])


def _along_pieces(edges: Array, lengths: Array, piece: Array) -> tuple[Array, Array]:
    """How far each vertex is from an end of its piece, and each piece's length.

    The vertex farthest from any other is at an end. Two sweeps end up at the one where the file's stroke starts.
    """
    ends, lasts = np.unique(piece, return_index=True)[1], np.cumsum(np.bincount(piece)) - 1
    for _ in range(2):
        along = path_lengths(edges, lengths, len(piece), ends)
        ends = np.lexsort((along, piece))[lasts]
    length = along[ends]
    return length[piece] - along, length


def _centre_lines(vertices: Array, edges: Array, face_edges: Array, level: Array) -> Sketch:
    """`level` is each vertex's place along its stroke, in slices. A ring or a fork has several regions in a slice."""
    used, face_edges = np.unique(face_edges, return_inverse=True)
    edges, face_edges = edges[used], face_edges.reshape(-1, 3)
    edges = np.take_along_axis(edges, np.argsort(level[edges]), axis=1)
    low, high = level[edges].T
    # Each edge is cut into a segment for each slice that it crosses.
    first, last = low.astype(np.int64), high.astype(np.int64)
    counts = last - first + 1
    edge, starts = np.repeat(np.arange(len(edges)), counts), np.cumsum(counts) - counts
    segment_slice = first[edge] + ranks(counts)
    enter, leave = np.maximum(segment_slice, low[edge]), np.minimum(segment_slice + 1, high[edge])
    rise = (high - low)[edge]
    share = np.divide((enter + leave) / 2 - low[edge], rise, out=np.full(len(edge), 0.5), where=rise > 0)[:, None]
    middles = vertices[edges[edge, 0]] * (1 - share) + vertices[edges[edge, 1]] * share

    # Segments of one face in one slice belong to one region.
    one, other = face_edges.ravel(), np.roll(face_edges, 1, axis=1).ravel()
    begin = np.maximum(first[one], first[other])
    shared = np.minimum(last[one], last[other]) - begin + 1
    at = np.repeat(begin, shared) + ranks(shared)
    touching = np.stack([np.repeat((starts - first)[side], shared) + at for side in (one, other)], axis=1)
    region = components(touching[:, 0], touching[:, 1], len(edge))
    # Weighted by how far they run along the stroke, so that the spokes of a cap do not count.
    weights = leave - enter + 1e-6
    centres = np.stack([np.bincount(region, weights * axis) / np.bincount(region, weights) for axis in middles.T], 1)

    inner = np.flatnonzero(edge[1:] == edge[:-1])
    links = _without_spurs(np.unique(np.stack([region[inner], region[inner + 1]], axis=1), axis=0))
    return chain_edges(_with_whole_ends(centres, links, middles, region), links)


def _with_whole_ends(centres: Array, links: Array, points: Array, region: Array) -> Array:
    """The centre of a stroke's last region falls short of its end, so it moves out to the farthest of its points."""
    both_ways = np.concatenate([links, links[:, ::-1]])
    tips, before = both_ways[np.bincount(links.ravel())[both_ways[:, 0]] == 1].T
    outward, reach = np.zeros_like(centres), np.zeros(len(centres))
    outward[tips] = unit(centres[tips] - centres[before])
    np.maximum.at(reach, region, np.einsum("ij,ij->i", points - centres[region], outward[region]))
    return np.asarray(centres + outward * reach[:, None])


def _without_spurs(links: Array) -> Array:
    """The rim of an open end can fall into several regions, which would fray the stroke."""
    degrees = np.bincount(links.ravel())[links]
    return links[(degrees.min(axis=1) > 1) | (degrees.max(axis=1) < 3)]
