"""The VRSketch tab of the 3D viewport's sidebar."""

from . import parts, shape, sketch, tools

# From top to bottom.
CLASSES = (*sketch.CLASSES, *shape.CLASSES, *parts.CLASSES, *tools.CLASSES)
