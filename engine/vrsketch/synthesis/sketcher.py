"""Sketches of a mesh: outlines first, then rings and sections where it is still bare, then hatching."""

import numpy as np
from scipy.spatial import KDTree

from ..geometry.arrays import Array, unit
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from ..options import Style
from .feature_lines import Tracer
from .hand import add_hand_error
from .order import depth_first
from .selection import select_curves
from .splines import SPACING, cull_straight_points, fit_splines, merge_ends
from .surface import Surface

# Points of the surface at which it is checked whether a stroke runs near.
PROBES = 2000
# As in the paper, strokes are joined if their ends are within 2% of the shape's size.
MERGE_REACH = 0.04


def draw_mesh(mesh: Mesh, style: Style) -> Sketch:
    surface = Surface.of(mesh)
    sketch = Sketcher(surface).draw(style)
    return sketch.moved(surface.frame.to_user(sketch.points))


class Sketcher:
    """Traces a surface once, and then draws it any number of times, in the surface's frame."""

    def __init__(self, surface: Surface) -> None:
        self.surface, self.tracer = surface, Tracer(surface)
        self.creases = self._visible(merge_ends(self.tracer.creases(), 1e-6, 40))
        # The views are a little off the axes. Exactly along one, a flat face would turn neither to the eye nor away.
        views = np.eye(3) + np.array([[0, 3, 2], [2, 0, 3], [3, 2, 0]]) * 1e-3
        self.silhouettes = Sketch.join([self._visible(self.tracer.silhouette(view)) for view in views])

    def draw(self, style: Style) -> Sketch:
        rng = np.random.default_rng(style.seed)
        probes, normals = self.surface.sample(PROBES, rng)
        visible = self.surface.shows(probes)
        area = self.surface.areas.sum() * visible.mean()
        if visible.any():
            probes, normals = probes[visible], normals[visible]
        outlines = self._outlines(style, area, rng)
        rings = self._rings(outlines, probes, normals, style, rng)
        patches = [self._hatch(probes[i], normals[i], rng) for i in rng.integers(len(probes), size=style.hatching)]
        stages = [merge_ends(stage, MERGE_REACH, 100) for stage in (outlines, rings)]
        sketch = Sketch.join([*(depth_first(stage, rng) for stage in stages if len(stage)), *patches]).checked()
        if style.hand_error:
            sketch = add_hand_error(sketch, style.hand_error / 50, rng)
        return cull_straight_points(sketch)

    def _visible(self, curves: Sketch) -> Sketch:
        curves = fit_splines(curves)
        curves = curves.keep(self.surface.shows(curves.points))
        return curves.take(np.flatnonzero(curves.counts > 1))

    def _outlines(self, style: Style, area: float, rng: np.random.Generator) -> Sketch:
        curves = Sketch.join([self.creases, self.silhouettes])
        priority = curves.lengths * rng.lognormal(0, 0.25, len(curves))
        priority[len(self.creases) :] *= 0.5
        order = np.argsort(-priority)
        order = order[curves.lengths[order] > style.between(0.25, 0.05)]
        if not len(order):
            return Sketch.join([])
        # Every region gets its main lines before any gets close ones.
        curves = curves.take(order)
        curves = Sketch.join([select_curves(curves, 0.15, np.inf), curves])
        return select_curves(curves, style.between(0.08, 0.015), area**0.5 * style.between(9, 45), 0.4)

    def _rings(self, drawn: Sketch, probes: Array, normals: Array, style: Style, rng: np.random.Generator) -> Sketch:
        """Draw a section through the spot that is farthest from all strokes, until no spot is far from one."""
        bare = KDTree(drawn.points).query(probes)[0] if len(drawn) else 3 - np.linalg.norm(probes, axis=1)
        preference = rng.uniform(0.4, 1, 3)
        rings: list[Sketch] = []
        while bare.max() > style.between(0.45, 0.11) and len(rings) < 200:
            spot = bare.argmax()
            bare[spot] = 0
            axis = (preference * rng.uniform(0.5, 1, 3) * (1 - normals[spot] ** 2)).argmax()
            section = self.tracer.section(probes[spot], np.eye(3)[axis]).resample(SPACING)
            if not len(section):
                continue
            nearest = np.linalg.norm(section.points - probes[spot], axis=1).argmin()
            ring = self._visible(section.take(section.owners[[nearest]]))
            if len(ring):
                rings.append(ring)
                bare = np.minimum(bare, KDTree(ring.points[::2]).query(probes, distance_upper_bound=bare.max())[0])
        return Sketch.join(rings)

    def _hatch(self, centre: Array, normal: Array, rng: np.random.Generator) -> Sketch:
        across = unit(np.cross(normal, rng.normal(size=3)))
        lines = [self._visible(self.tracer.section(centre + across * at, across)) for at in np.linspace(-0.15, 0.15, 5)]
        patch = Sketch.join(lines)
        offset = patch.points - centre
        patch = patch.keep((np.linalg.norm(offset, axis=1) < 0.3) & (np.abs(offset @ normal) < 0.08))
        return patch.take(np.flatnonzero(patch.lengths > 0.08))
