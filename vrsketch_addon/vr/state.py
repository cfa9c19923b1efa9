"""What the parts of a VR session share. The overlay reads only this, as it may have no context to ask."""

from dataclasses import dataclass, field

from mathutils import Matrix, Vector

HANDS = ("/user/hand/left", "/user/hand/right")


@dataclass
class State:
    running: bool = False
    # The index of the hand that draws. The other holds the palette.
    main_hand: int = 1
    # From metres around each controller's tip to the world.
    poses: list[Matrix] = field(default_factory=lambda: [Matrix(), Matrix()])
    stroke: list[Vector] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    drawing: bool = False
    commands: list[str] = field(default_factory=list)
    undone_on_desktop: bool = False
    erasing: bool = False
    # The radius of lines in real metres: as a felt pen's at first.
    pen: float = 0.0015
    # What the next stroke means, and its radius in the world.
    role: str = "shape"
    radius: float = 0.0
    lit: set[str] = field(default_factory=set)
    status: str = ""
    message: str = ""
    sketch: int = 0

    @property
    def metre(self) -> float:
        """The world's units in a real metre."""
        return self.poses[self.main_hand].median_scale


state = State()
