"""What the authors' release does beyond their paper, accidents included. Its weights only work if we do the same."""

import numpy as np

from ...geometry.arrays import Array
from ...geometry.sketch import Sketch
from ..tokens import Tokens

# From Z up to the model's frame and back: (a, b, c) is (-a, c, b).
AXES = np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])
# Strokes are simplified in the units of the authors' drawing tool, where a chair is about this large.
SKETCH_SIZE = 50
# In those units: how far a simplified stroke may stray.
TOLERANCE = 0.5
LENGTH = 1200
INDEX_BASE = 1000
# Cells along a side of the distance volume.
VOLUME = 64
# The shape that the VQ-VAE packs that volume into.
LATENT = (3, 16, 16, 16)
# Distances are cut off here.
CLAMP = 0.2
# The level at which the release meshes a generated volume.
GENERATED_LEVEL = 0.005
# The level at which it meshes a true one.
TRUE_LEVEL = 0.02
# The U-Net resamples only two of the three axes.
UNET_STRIDE = (1, 2, 2)
ALPHA_BAR = np.cumprod(1 - np.linspace(0.00085**0.5, 0.012**0.5, 1000) ** 2).astype(np.float32)


def timesteps(steps: int) -> list[int]:
    """From the top, and one higher than is usual. The release fails where that reaches 1000, and we stop at 999."""
    return sorted({min(time + 1, 999) for time in range(0, 1000, 1000 // steps)}, reverse=True)


def simplify(sketch: Sketch, tolerance: float = TOLERANCE) -> Sketch:
    """Douglas-Peucker with the two defects of `simplifyline` 0.0.7. The sketch is in the model's frame."""
    kept = np.zeros(len(sketch.points), dtype=bool)
    spans = [(start, end, True) for start, end in zip(sketch.starts.tolist(), sketch.ends.tolist(), strict=True)]
    while spans:
        start, end, is_whole = spans.pop()
        if end - start < 2:
            continue
        # The first defect: below the first span, z is ignored.
        points = sketch.points[start : end + 1, : 3 if is_whole else 2]
        chord, offset = points[-1] - points[0], points[1:-1] - points[0]
        products = offset * chord
        # The second: the first span's dot product multiplies two of its terms.
        along = products[:, 0] + products[:, 1:].prod(axis=1)
        share = (along / (chord @ chord or 1)).clip(0, 1)
        squared = ((offset - share[:, None] * chord) ** 2).sum(axis=1)
        if squared.max() > tolerance**2:
            middle = start + 1 + int(squared.argmax())
            kept[middle] = True
            spans += [(start, middle, False), (middle, end, False)]
    return sketch.thin(kept)


def normalise(sketch: Sketch) -> Sketch:
    centred = sketch.points - sketch.points.mean(axis=0)
    return sketch.moved(centred / np.linalg.norm(centred, axis=1).max())


def fit_length(tokens: Tokens) -> Tokens:
    """Cut, which loses the EoS, or pad. The U-Net attends to the padding, so the length is part of the model."""

    def fit(column: Array) -> Array:
        return np.concatenate([column, np.zeros((LENGTH, *column.shape[1:]), dtype=column.dtype)])[:LENGTH]

    return Tokens(fit(tokens.kind), fit(tokens.xyz), fit(tokens.stroke), fit(tokens.point))


def to_z_up(volume: Array) -> Array:
    """Turn a volume from the model's frame to Z up, or back."""
    return volume[::-1].transpose(0, 2, 1)
