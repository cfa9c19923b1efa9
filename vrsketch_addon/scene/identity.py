"""Recognising strokes later on. Blender gives them no ids, and their indices shift when one is erased."""

import json
import zlib
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from vrsketch import Sketch
from vrsketch.geometry.arrays import Array

from .buffers import transform
from .strokes import Layer

# Marks are rounded to this many digits of the sketch's size, which hides the noise of moving the object.
DIGITS = 4


@dataclass(frozen=True)
class Roster:
    """For each stroke its layer's name, its number of points, and its first, middle and last point in object space."""

    layers: list[str]
    counts: list[int]
    marks: Array

    @classmethod
    def of(cls, layers: list[Layer]) -> "Roster":
        marks = [np.zeros((0, 3, 3))]
        for layer in layers:
            sketch = layer.sketch
            indices = np.stack([sketch.starts, (sketch.starts + sketch.ends) // 2, sketch.ends], axis=1)
            marks.append(transform(sketch.points[indices], layer.matrix.inverted_safe()))
        names = [layer.name for layer in layers for _ in range(len(layer.sketch))]
        return cls(names, [count for layer in layers for count in layer.sketch.counts.tolist()], np.concatenate(marks))

    @classmethod
    def from_text(cls, text: str) -> "Roster":
        layers, counts, marks = json.loads(text)
        return cls(layers, counts, np.array(marks).reshape(-1, 3, 3))

    def to_text(self) -> str:
        return json.dumps([self.layers, self.counts, self.marks.ravel().tolist()])

    def take(self, strokes: Array) -> "Roster":
        return Roster([self.layers[at] for at in strokes], [self.counts[at] for at in strokes], self.marks[strokes])

    def origins(self, earlier: "Roster") -> list[int]:
        """For each stroke, which of the earlier ones it is, or has been cut from. New ones get -1."""
        step = (np.ptp(earlier.marks, axis=(0, 1)).max() or 1) / 10**DIGITS
        old, new = ([(np.round(mark / step) + 0.0).tobytes() for mark in roster.marks] for roster in (earlier, self))
        origins, places, present = [-1] * len(new), {key: index for index, key in enumerate(old)}, set(new)
        for kind, old_start, old_end, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            gone = [index for index in range(old_start, old_end) if old[index] not in present]
            was_moved = earlier.counts[old_start:old_end] == self.counts[start:end] and len(old) == len(new)
            for index in range(start, end):
                if kind != "equal" and new[index] in places:
                    origins[index] = places[new[index]]
                elif kind == "equal" or was_moved:
                    origins[index] = old_start + index - start
                elif gone:
                    origins[index] = _nearest(self.marks[index], earlier.marks, gone)
        return origins


def _nearest(mark: Array, marks: Array, among: list[int]) -> int:
    """The stroke that this one may be an edit of: the nearest, if that is nearer than half its own size."""
    gaps = np.linalg.norm(marks[among][:, :, None] - mark, axis=3).min(axis=1).mean(axis=1)
    best = among[int(gaps.argmin())]
    return best if gaps.min() <= np.ptp(marks[best], axis=0).max() / 2 else -1


def digest(sketch: Sketch) -> str:
    """Changes with any point, but not with the strokes' order, which for several objects differs between sessions."""
    x, y, z = sketch.points.T
    mixed = x + np.e * y + np.pi * z + (0 if sketch.radii is None else sketch.radii)
    # What a stroke means counts too, tied to its first point.
    meanings = sorted(
        repr(
            [
                mixed[sketch.starts[index]].item(),
                *(values[index].tolist() for _, values in sorted(sketch.per_stroke.items())),
            ]
        )
        for index in np.flatnonzero(sketch.is_exact | (sketch.labels.get("colors", "") != ""))
    )
    return f"{len(sketch)} {zlib.crc32(np.sort(mixed).tobytes() + ''.join(meanings).encode()):08x}"
