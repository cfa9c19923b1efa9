"""What the watcher has found out about the active sketch. Drawing code may not evaluate anything, so it reads this."""

from dataclasses import dataclass, field

from mathutils import Vector


@dataclass
class Outlook:
    # The sketch's session id.
    sketch: int = 0
    # For a plane across each axis, its guide lines: the axis that each is a level of, and that level.
    guides: list[list[tuple[int, float]]] = field(default_factory=lambda: [[], [], []])
    # For each axis that strokes are read as a view along, where that view's label goes.
    views: dict[int, Vector] = field(default_factory=dict)
    # How many strokes are read as lines in 3D.
    in_3d: int = 0


outlook = Outlook()
