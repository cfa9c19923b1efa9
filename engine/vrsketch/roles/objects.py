"""The objects of a drawing that has roles, or is to be hollow."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.booleans import to_mesh, to_solid
from ..geometry.field import FINE_CELL
from ..geometry.frame import Frame
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from ..options import Options
from ..rules.finish.topology import remeshed
from .combine import Group, combined, grouped
from .solids import Solid, solids_of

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

    def meshes(group: Group) -> list[Mesh]:
        if not any(id(solid) in variations for solid in group.solids):
            return [_finished(group, options)] * seeds
        each = ([variations[id(s)][seed] if id(s) in variations else s for s in group.solids] for seed in range(seeds))
        return [_finished(replace(group, solids=solids), options) for solids in each]

    idle = np.setdiff1d(np.flatnonzero(sketch.is_exact), np.concatenate([group.strokes for group in groups]))
    return [(group.strokes, meshes(group)) for group in groups], [_idle_note(sketch, idle)] if len(idle) else []


def _finished(group: Group, options: Options) -> Mesh:
    solid, plane = combined(group, options)
    if options.faces is None and not options.quads:
        return to_mesh(solid)
    frame = Frame.around(np.reshape(solid.bounding_box(), (2, 3)))
    solid = solid.translate(-frame.centre).scale([1 / frame.scale] * 3)
    mesh = remeshed(to_mesh(_even(solid, options)), replace(options, symmetry=None) if plane is None else options)
    return replace(mesh, vertices=frame.to_user(mesh.vertices))


def _even(solid: Manifold, options: Options) -> Manifold:
    """Quads are laid over small and even triangles, such as the model's."""
    return solid.refine_to_length(FINE_CELL) if options.quads else solid


def _idle_note(sketch: Sketch, idle: Array) -> str:
    role = sketch.labels["roles"][idle[0]]
    reason = (
        "meets nothing to cut" if role == "cut" else f"encloses nothing to {role}" if role != "tube" else "is a dot"
    )
    return f"stroke {idle[0] + 1} {reason}, and was left out" + f", as were {len(idle) - 1} more" * (len(idle) > 1)
