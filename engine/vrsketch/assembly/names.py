"""What a person would call each box of a shape, judged by its proportions and its place. Z is up."""

import numpy as np

from ..geometry.arrays import Array, unit
from .boxes import Boxes

# In the shape's height: a part that ends this near the floor stands on it, and likewise at the top.
NEAR_END = 0.06
# A board is thinner than this share of its width, and a bar narrower than this share of its length.
SLIM = 0.45
# A seat may be upholstered, and so this much thicker.
CUSHION = 0.75
# In the shape's height: a foot is lower than this, and a back rises at least this far over its seat.
LOW = 0.18
# A shelf has another board over it with at least this share of its area.
COVER = 0.4
# A body has at least this share of the volume.
BULK = 0.35
# A wheel's height and length agree within this share.
ROUND = 0.25


def part_names(boxes: Boxes) -> list[str]:
    """Alike parts get the same name."""
    boxes = boxes.upright()
    floor, height = boxes.bounds[0, 2], np.ptp(boxes.bounds[:, 2])
    low, high = ((end(boxes.corners[..., 2], axis=1) - floor) / height for end in (np.min, np.max))
    sizes, (least, middle, most) = boxes.sizes, np.sort(boxes.sizes, axis=1).T
    widths, lengths, heights = sizes[:, :2].min(axis=1), sizes[:, :2].max(axis=1), sizes[:, 2]
    is_board = (least < SLIM * middle) & (middle > SLIM**2 * most)
    is_bar = (middle < SLIM * most) & ~(is_board & (least < SLIM**2 * middle))
    is_level, stands = is_board & (heights == least), low < NEAR_END
    is_wheel = stands & (np.abs(heights - lengths) < ROUND * heights) & (widths < CUSHION * heights) & (high < 0.7)
    is_wheel &= (heights > LOW * height) & (widths > SLIM**2 * heights)

    # Later lines overrule earlier ones.
    names = np.full(len(boxes), "Part", dtype=object)
    names[is_bar] = np.where(heights == most, "Post", "Rail")[is_bar]
    names[is_board] = np.where(is_level, "Shelf", "Panel")[is_board]
    names[is_level & (high > 1 - NEAR_END)] = "Top"
    names[stands & is_level] = "Base"
    names[stands & (high < LOW)] = "Foot"
    names[stands & (high >= LOW) & (heights == most)] = "Leg"
    names[stands & is_board & ~is_bar & ~is_level] = "Side"
    areas = widths * lengths
    names[stands & (high < 2 * LOW) & (heights == least) & ~is_bar & (areas > COVER**2 * areas.max())] = "Base"
    if is_wheel.sum() > 1:
        names[is_wheel] = "Wheel"

    volumes = sizes.prod(axis=1)
    bulkiest = int(volumes.argmax())
    hub = int(np.argmax(areas * np.where(names == "Base", COVER, 1)))
    if _is_seat(boxes, hub, low, high):
        _name_seat(names, boxes, hub, high > high[hub] + NEAR_END)
    elif not is_board[hub] and not stands[hub] and high[hub] > 1 - NEAR_END and (names == "Leg").any():
        names[hub] = "Top" if heights[hub] == least[hub] else "Body"
    elif "Wheel" in names or (not is_board[bulkiest] and volumes[bulkiest] > BULK * volumes.sum()):
        # Words for furniture do not fit the parts of an animal or a vehicle.
        names[np.isin(names, ("Post", "Rail", "Shelf"))] = "Part"
        names[bulkiest] = "Body"
    return list(names)


def _is_seat(boxes: Boxes, hub: int, low: Array, high: Array) -> bool:
    """A level part with nothing broad over it, and with something tall and broad along one side."""
    sizes, above = boxes.sizes, high > high[hub] + LOW
    areas = sizes[:, 0] * sizes[:, 1]
    if not above.any() or sizes[hub, 2] > CUSHION * sizes[hub, :2].min():
        return False
    if (areas[above & (low > high[hub])] > COVER * areas[hub]).any():
        return False
    side = _back_side(boxes, hub, above)
    top = boxes[high > 1 - LOW].corners.reshape(-1, 3) - boxes.centres[hub]
    is_broad = np.ptp(top @ np.cross(side, (0, 0, 1))) > 0.6 * sizes[hub, :2] @ np.abs(side[1::-1])
    return bool(is_broad and (top @ side).mean() > 0.2 * sizes[hub] @ np.abs(side))


def _back_side(boxes: Boxes, hub: int, above: Array) -> Array:
    """The axis direction from the seat towards what rises highest over it."""
    rises = (boxes.corners[above, :, 2].max(axis=1) - boxes.centres[hub, 2]) ** 4
    offset = (rises @ (boxes.centres[above] - boxes.centres[hub]))[:2] / boxes.sizes[hub, :2]
    return unit(np.append(offset * (np.abs(offset) == np.abs(offset).max()), 0))


def _name_seat(names: Array, boxes: Boxes, hub: int, above: Array) -> None:
    side = _back_side(boxes, hub, above)
    offsets, across = boxes.centres - boxes.centres[hub], np.cross(side, (0, 0, 1))
    is_behind = offsets @ side > 0.25 * boxes.sizes[hub] @ np.abs(side)
    is_beside = np.abs(offsets @ across) > 0.3 * boxes.sizes[hub] @ np.abs(across)
    renamed = above & (names != "Leg")
    names[renamed] = np.select([is_behind, is_beside], ["Back", "Arm"], "Cushion")[renamed]
    names[hub] = "Seat"
