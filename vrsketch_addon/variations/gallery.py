"""Making the thumbnails in the background, one at a time, while the engine has nothing else to do."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import bpy
import bpy.utils.previews
from bpy.types import Context

from vrsketch import Options, VRSketchError

from .. import backend, live, status
from ..client import Job
from ..properties import active_settings, options_of

if TYPE_CHECKING:
    from vrsketch import Sketch

# Thumbnails on one page of the grid.
PAGE = 6
TICK_SECONDS = 0.05


@dataclass
class Gallery:
    # What the scene was like when the strokes were read, and what the thumbnails show.
    read_at: Any = None
    subject: Any = None
    sketch: Sketch | None = None
    options: Options = field(default_factory=Options)
    # By seed. A variation that has failed gets 0, which shows nothing.
    icons: dict[int, int] = field(default_factory=dict)
    job: Job | None = None


gallery = Gallery()
_previews: Any = None


def page_of(context: Context) -> range:
    first = active_settings(context).seed // PAGE * PAGE
    return range(first, first + PAGE)


def ask(context: Context) -> None:
    """The panel calls this when it is drawn, so nothing is made while it is closed."""
    if _has_work(context) and not bpy.app.timers.is_registered(_timer):
        bpy.app.timers.register(_timer)


def _scene_state(context: Context) -> Any:
    return status.changes, active_settings(context).snapshot()


def _missing(context: Context) -> list[int]:
    return [seed for seed in page_of(context) if seed not in gallery.icons] if gallery.sketch else []


def _has_work(context: Context) -> bool:
    return gallery.read_at != _scene_state(context) or bool(_missing(context))


def _timer() -> float | None:
    if not (status.timers_have_context() and _has_work(bpy.context)):
        return None
    backend.poll()
    is_live_first = live.state.on and (live.state.changed or live.state.pending)
    if not (status.running or is_live_first or status.is_user_busy(bpy.context)):
        _step(bpy.context)
    return TICK_SECONDS


def _step(context: Context) -> None:
    if gallery.read_at != _scene_state(context):
        _read(context)
    elif gallery.job is None:
        seed = _missing(context)[0]
        try:
            gallery.job = backend.submit(Job(gallery.sketch, replace(gallery.options, seed=seed)))
        except VRSketchError:
            # Generate Shape says why the engine cannot start.
            gallery.icons[seed] = 0
    elif gallery.job.ended:
        job, gallery.job = gallery.job, None
        if job.error != backend.STOPPED:
            gallery.icons[job.settings.seed] = _icon(job) if job.result else 0
        status.redraw(context)


def _read(context: Context) -> None:
    from ..scene.targets import find_targets

    global gallery
    found = Gallery()
    with suppress(VRSketchError):
        target = find_targets(context)[0]
        options = replace(options_of(target.settings, preview=True), seed=0)
        if not target.sketch.is_exact.all():
            found = Gallery(subject=(target.digest, options), sketch=target.sketch, options=options)
    if found.subject != gallery.subject:
        gallery = found
        status.redraw(context)
    gallery.read_at = _scene_state(context)


def _icon(job: Job) -> int:
    from .thumbnail import SIZE, thumbnail

    # Blender keeps a preview's picture on the GPU by its id, so each gets a new one.
    name = str(job.settings.seed)
    if name in _previews:
        del _previews[name]
    preview = _previews.new(name)
    preview.image_size = SIZE, SIZE
    preview.image_pixels.foreach_set(thumbnail(job.result))
    return preview.icon_id


def register() -> None:
    global _previews
    _previews = bpy.utils.previews.new()


def unregister() -> None:
    global gallery
    gallery = Gallery()
    if bpy.app.timers.is_registered(_timer):
        bpy.app.timers.unregister(_timer)
    bpy.utils.previews.remove(_previews)
