"""The choices that users make, shared by Python, the command line and Blender."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from .errors import VRSketchError

MAX_SEED = 2**63 - 1
MAX_STEPS = 1000
MAX_VARIATIONS = 100
# A box has 12 triangles.
FACE_RANGE = (12, 1_000_000)
AXES = ("x", "y", "z")
READINGS = ("auto", "3d", "views")
EDIT_MODES = ("add", "cut", "reshape")


@dataclass(frozen=True)
class Options:
    """How a shape is generated.

    seed: picks one of the shapes that the sketch allows. 0 is the most likely one.
    steps: DDIM steps. None is the model's own number.
    finished: False asks for the parts that have not been drawn yet.
    smoothing: from 0, to follow each stroke closely, to 1, to take them as rough. None judges by the strokes.
    symmetry: an axis along which the shape mirrors, about the middle of the sketch.
    use_radius: a part drawn as a single line is as thick as its stroke.
    preview: a quicker mesh, with a quarter of the faces.
    fine: a slower mesh, with twice the detail along each side.
    faces: at most this many faces, or the fewest that keep every part. None keeps the dense mesh.
    quads: quads in place of triangles.
    read: "3d" takes each stroke where it is, "views" takes flat ones for front, side and top views, and "auto" judges.
    hollow: the thickness of the wall that is left of each body, in the sketch's units. True or 0 is automatic.
    """

    seed: int = 0
    steps: int | None = None
    finished: bool = True
    smoothing: float | None = None
    symmetry: str | None = None
    use_radius: bool = False
    preview: bool = False
    faces: int | None = None
    quads: bool = False
    fine: bool = False
    read: str = "auto"
    hollow: float | None = None

    def __post_init__(self) -> None:
        _check_ranges(self, seed=(0, MAX_SEED), steps=(1, MAX_STEPS), smoothing=(0, 1), faces=FACE_RANGE)
        if isinstance(self.hollow, bool):
            object.__setattr__(self, "hollow", 0.0 if self.hollow else None)
        if self.hollow is not None and not 0 <= self.hollow < float("inf"):
            raise VRSketchError(f"the wall of a hollow shape must be a length, or 0 for automatic, not {self.hollow}")
        if self.symmetry not in (None, *AXES):
            raise VRSketchError(f"symmetry must be x, y or z, not {self.symmetry!r}")
        if self.read not in READINGS:
            raise VRSketchError(f"read must be auto, 3d or views, not {self.read!r}")

    def for_share(self, share: float) -> "Options":
        """For an object that may use this share of the faces."""
        return replace(self, faces=self.faces and max(int(self.faces * share), FACE_RANGE[0]))

    @property
    def mirror_axis(self) -> int | None:
        return AXES.index(self.symmetry) if self.symmetry else None


@dataclass(frozen=True)
class Style:
    """How a mesh is sketched.

    detail: from 0, a few lines, to 1, a dense drawing.
    hand_error: how far strokes stray, in percent of the shape's size.
    hatching: the number of patches of parallel lines.
    """

    seed: int = 0
    detail: float = 0.5
    hand_error: float = 0.0
    hatching: int = 0

    def __post_init__(self) -> None:
        _check_ranges(self, seed=(0, MAX_SEED), detail=(0, 1), hand_error=(0, 10), hatching=(0, 50))

    def between(self, at_least_detail: float, at_most_detail: float) -> float:
        return float(at_least_detail * (at_most_detail / at_least_detail) ** self.detail)


def checked_mode(mode: str) -> str:
    if mode not in EDIT_MODES:
        raise VRSketchError(f"mode must be add, cut or reshape, not {mode!r}")
    return mode


def checked_seeds(seeds: Iterable[int]) -> list[int]:
    checked = [Options(seed).seed for seed in islice(seeds, MAX_VARIATIONS + 1)]
    if not 1 <= len(checked) <= MAX_VARIATIONS:
        raise VRSketchError(f"ask for 1 to {MAX_VARIATIONS} variations at a time")
    return checked


def _check_ranges(choices: object, **ranges: tuple[int, int]) -> None:
    for name, (least, most) in ranges.items():
        value = getattr(choices, name)
        if value is not None and not least <= value <= most:
            raise VRSketchError(f"{name.replace('_', ' ')} must be from {least} to {most}, not {value}")
