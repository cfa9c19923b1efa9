"""The VRSketch tab of the 3D viewport's sidebar."""

from . import edit, parts, shape, sketch, tools

# From top to bottom.
CLASSES = (*sketch.CLASSES, *shape.CLASSES, *edit.CLASSES, *parts.CLASSES, *tools.CLASSES)
