"""A few tight boxes around a shape. Most of the one box around a table or an aeroplane is air."""

import numpy as np

from ...geometry.arrays import Array, bounds

# In coarse cells: what the refiner's halo adds to the length of a side, on average over its layers.
MARGIN = 1.5
# In coarse cells: the work of starting on a box, for which oneDNN compiles new kernels.
SETTING_UP = 600


def tight_boxes(cells: Array, looks_ahead: bool = True) -> list[Array]:
    """The corners of boxes that cover these cells and do not overlap. Cuts are made while they save work."""
    low, high = bounds(cells)
    whole, worthwhile = [np.array([low, high + 1])], _work(low, high) - SETTING_UP
    cuts = [(*_cheapest_cut(cells, axis), axis) for axis in range(3) if high[axis] > low[axis]]
    if not cuts or worthwhile < SETTING_UP:
        return whole
    work, last, axis = min(cuts)
    if work < worthwhile:
        return [box for half in _halves(cells, axis, last) for box in tight_boxes(half, looks_ahead)]
    if not looks_ahead:
        return whole
    # Parting a top from its legs saves nothing by itself, but then the legs can be parted.
    _, last, axis = max((*_sharpest_step(cells[:, axis]), axis) for _, _, axis in cuts)
    boxes = [box for half in _halves(cells, axis, last) for box in tight_boxes(half, False)]
    return (
        boxes
        if sum(_work(start, end - 1) + SETTING_UP for start, end in boxes) < _work(low, high) + SETTING_UP
        else whole
    )


def _halves(cells: Array, axis: int, last: int) -> tuple[Array, Array]:
    is_before = cells[:, axis] <= last
    return cells.compress(is_before, axis=0), cells.compress(~is_before, axis=0)


def _sharpest_step(layers: Array) -> tuple[int, int]:
    """The greatest change in the number of cells from one layer to the next, and the layer before it."""
    steps = np.abs(np.diff(np.bincount(layers - layers.min())))
    return steps.max(), layers.min() + steps.argmax()


def _cheapest_cut(cells: Array, axis: int) -> tuple[float, int]:
    """The work of the two boxes, and the last layer of the first."""
    cells = cells.take(np.argsort(cells[:, axis].astype(np.uint8), kind="stable"), axis=0)
    starts = np.flatnonzero(np.diff(cells[:, axis], prepend=-1))
    lows, highs = np.minimum.reduceat(cells, starts), np.maximum.reduceat(cells, starts)
    before, after = (
        _work(np.minimum.accumulate(lows[::way]), np.maximum.accumulate(highs[::way]))[::way] for way in (1, -1)
    )
    works = before[:-1] + after[1:]
    return works.min(), lows[works.argmin(), axis]


def _work(low: Array, high: Array) -> Array:
    return np.asarray((high - low + 1 + MARGIN).prod(axis=-1))
