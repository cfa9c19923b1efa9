"""The objects of a drawing that has roles, or is to be hollow."""

from dataclasses import replace

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.booleans import to_mesh, to_solid
from ..geometry.frame import Frame
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from ..options import Options
from ..rules.finish.topology import budget_shares, remeshed
from .combine import Group, combined, grouped
from .solids import Solid, girth, solids_of

# In the model's units. Remeshing needs even triangles, so slivers this thin are taken out first.
SLIVER = 1.5e-3
# Then edges are cut to about the length that they have in the model's meshes.
EVEN_EDGE = 0.025

# The indices of an object's strokes, and its mesh for each seed.
Made = tuple[Array, list[Mesh]]


def with_roles(shaped: list[Made], sketch: Sketch, options: Options, seeds: int) -> tuple[list[Made], list[str]]:
    """The model's dense objects, joined with what the other strokes make, and what to tell the user."""
    exact = solids_of(sketch, options)
    if not exact and not shaped:
        raise VRSketchError("these strokes make nothing yet: draw an outline, a profile or a tube, and then cut it")
    choices = [[Solid(to_solid(mesh), "shape", strokes) for mesh in meshes] for strokes, meshes in shaped]
    groups = grouped([solids[0] for solids in choices] + exact, sketch, options)
    variations = {id(solids[0]): solids for solids in choices}

    shares = budget_shares([sketch.take(group.strokes) for group in groups], {})

    def meshes(group: Group, options: Options) -> list[Mesh]:
        if not any(id(solid) in variations for solid in group.solids):
            return [_finished(group, options)] * seeds
        each = ([variations[id(s)][seed] if id(s) in variations else s for s in group.solids] for seed in range(seeds))
        return [_finished(replace(group, solids=solids), options) for solids in each]

    made = [(g.strokes, meshes(g, options.for_share(share))) for g, share in zip(groups, shares, strict=True)]
    idle = np.setdiff1d(np.flatnonzero(sketch.is_exact), np.concatenate([group.strokes for group in groups]))
    return made, [_idle_note(sketch, idle)] if len(idle) else []


def _finished(group: Group, options: Options) -> Mesh:
    """Fillets take most of the faces and of the time, so a preview, quads and a tight budget go without."""
    budget = options.faces or np.inf
    if not options.quads and not options.preview:
        solid, _ = combined(group, options, fillets=True)
        if solid.num_tri() <= budget:
            return replace(to_mesh(solid), is_exact=True)
    solid, plane = combined(group, options, fillets=False)
    if not options.quads and solid.num_tri() <= budget:
        return replace(to_mesh(solid), is_exact=True)
    frame = Frame.around(np.reshape(solid.bounding_box(), (2, 3)))
    thinnest = min(girth(shape) for shape in (solid, *(part.shape for part in group.solids)))
    solid = solid.simplify(min(SLIVER * frame.scale, thinnest / 10)).translate(-frame.centre)
    even = to_mesh(solid.scale([1 / frame.scale] * 3).refine_to_length(EVEN_EDGE))
    mesh = remeshed(even, replace(options, symmetry=None) if plane is None else options)
    return replace(mesh, vertices=frame.to_user(mesh.vertices))


def _idle_note(sketch: Sketch, idle: Array) -> str:
    role = sketch.labels["roles"][idle[0]]
    reason = (
        "meets nothing to cut" if role == "cut" else f"encloses nothing to {role}" if role != "tube" else "is a dot"
    )
    return f"stroke {idle[0] + 1} {reason}, and was left out" + f", as were {len(idle) - 1} more" * (len(idle) > 1)
