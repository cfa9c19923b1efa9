"""A mesh and strokes in, a patch out. Python, the command line and Blender all come through here."""

from collections.abc import Callable, Iterator

import numpy as np
from manifold3d import ManifoldError

from ..errors import VRSketchError
from ..geometry.mesh import Mesh
from ..geometry.patch import Patch
from ..geometry.sketch import Sketch
from ..models.base import Model, Progress, quietly
from ..options import Options, checked_mode
from .add import add
from .body import LID, Body
from .carve import Tools, carve
from .contact import Contact
from .cut import cut, cut_by_role
from .difference import patch_of
from .figures import joined_for_adding, joined_for_reshaping
from .gestures import Gesture, read_gestures
from .job import Job
from .reshape import reshape

MODES: dict[str, Callable[[Job, Gesture], Tools]] = {"add": add, "cut": cut, "reshape": reshape}
# Strokes are behind a sheet if their mean depth there is this share of the way that is looked. Less is a shaky hand.
BEHIND = 0.1
# A message names no more strokes than this.
MOST_NAMED = 5


def make_patch(
    model: Callable[[], Model], mesh: Mesh, sketch: Sketch, mode: str, options: Options, progress: Progress = quietly
) -> tuple[Patch, list[str]]:
    """What the strokes change, and what to tell the user. `model` is called only if the edit needs one."""
    try:
        return _patch(model, mesh, sketch, mode, options, progress)
    except ManifoldError as error:
        raise VRSketchError(f"the edit could not be joined to the mesh ({error}), so nothing was changed") from error


def _patch(
    model: Callable[[], Model], mesh: Mesh, sketch: Sketch, mode: str, options: Options, progress: Progress
) -> tuple[Patch, list[str]]:
    progress("Reading strokes", 0)
    make, gestures = MODES[checked_mode(mode)], read_gestures(sketch.checked())
    job = Job(_body(mesh.checked(), sketch, mode), model, options, progress)
    if mode == "add" and gestures:
        gestures = joined_for_adding(gestures, sketch, job.body)
    elif mode == "reshape" and gestures:
        gestures = joined_for_reshaping(gestures, sketch)
    tools, is_missed = Tools(), np.ones(len(sketch), bool)
    for gesture in _with_images(gestures, job):
        own = make(job, gesture) + (cut_by_role(job, gesture) if gesture.kind == "exact" else Tools())
        is_missed[gesture.numbers] &= not own
        tools += own

    progress("Joining", 0.9)
    patch = patch_of(carve(job.body, tools), mesh) if tools else None
    if patch is None:
        raise VRSketchError("the strokes miss the mesh, so nothing was changed: draw them on its surface or across it")
    if not len(patch.faces) and len(patch.removed) >= np.count_nonzero(job.body.sources != LID):
        raise VRSketchError("this would leave nothing of the mesh, so nothing was changed")
    missed = np.flatnonzero(is_missed) + 1
    if len(missed) == 1:
        return patch, [f"stroke {missed[0]} misses the mesh, and was left out"]
    numbers = ", ".join(map(str, missed[:MOST_NAMED])) + ", ..." * (len(missed) > MOST_NAMED)
    return patch, [f"strokes {numbers} miss the mesh, and were left out"] if len(missed) else []


def _body(mesh: Mesh, sketch: Sketch, mode: str) -> Body:
    """A part grows on the side of a sheet where it is drawn."""
    body = Body.of(mesh)
    if mode != "add" or not body.has_sheets:
        return body
    turned, depths = Body.of(mesh, sheets_turned=True), []
    for own in (body, turned):
        contact = Contact.of(own, sketch.points)
        depths.append(
            -contact.gaps(sketch.points).clip(max=0).mean() / contact.reach if contact and contact.reach else 0
        )
    return turned if depths[0] > depths[1] + BEHIND else body


def _with_images(gestures: list[Gesture], job: Job) -> Iterator[Gesture]:
    """With a symmetry, each gesture is repeated beyond the mesh's middle, unless it is drawn there already."""
    yield from gestures
    if (axis := job.options.mirror_axis) is not None:
        images = (gesture.image(axis, job.body.box[:, axis].mean()) for gesture in gestures)
        yield from (image for image in images if not any(image.is_like(gesture) for gesture in gestures))
