"""What a part's sliders do."""

from typing import Any

from bpy.types import Object

from vrsketch import VRSketchError
from vrsketch.assembly import parse
from vrsketch.assembly.edit.resizer import Resizer
from vrsketch.assembly.language.text import with_numbers_of

from .layout import PROGRAM_AXES, Layout
from .objects import apply_program, text_of
from .placement import seen_size
from .records import part_of, program_of
from .upgrade import upgrade_assembly

# A drag resizes from the text that it began with, so that errors do not add up. It goes on while the part, the axis
# and the text that it last gave are the same.
_drags: dict[Any, tuple[Resizer, str]] = {}


def resize(obj: Object, axis: int, size: float) -> None:
    holder, key = obj.parent, part_of(obj).key
    record = program_of(holder)
    upgrade_assembly(holder)
    if text_of(holder).as_string() != record.applied:
        raise VRSketchError("The program has been edited. Run it first")
    keys = Layout.of(record.applied, record.unit).keys
    if key not in keys:
        raise VRSketchError(f"{obj.name} is no part of this program")
    # The user may have scaled the part, and the program knows nothing of that.
    size *= part_of(obj).size[axis] / (seen_size(obj, axis) or 1)
    drag = _drags.get((key, axis, record.applied))
    resizer, start = drag or (Resizer(parse(record.applied), keys.index(key), PROGRAM_AXES[axis]), record.applied)
    apply_program(holder, with_numbers_of(resizer.resized(size / record.unit), start))
    _drags.clear()
    _drags[key, axis, record.applied] = resizer, start
