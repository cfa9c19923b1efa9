"""What a model is given for one object."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Array, bounds
from .sketch import Sketch

# Signed distances at (n, 3) points, negative inside, and NaN where the shape is to be made anew.
Known = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Drawing:
    """3D strokes, flat views, and a shape that is known outside a region. Any of them may be missing.

    `views` has the drawing that is seen along each axis. Where it lies along that axis does not matter.
    """

    strokes: Sketch
    views: Mapping[int, Sketch] = field(default_factory=dict)
    known: Known | None = None

    def changed(self, change: Callable[[Sketch], Sketch]) -> Drawing:
        """The same change to the strokes and to each view."""
        views = {axis: change(view) for axis, view in self.views.items()}
        return replace(self, strokes=change(self.strokes), views=views)

    def joined(self) -> Sketch:
        return Sketch.join([self.strokes, *self.views.values()])

    def placed(self) -> Sketch:
        """The strokes that lie on or in the shape. Those of crossed views need not."""
        return self.joined() if len(self.views) == 1 else self.strokes

    def box(self) -> Array:
        """The lowest and highest corner of what is drawn. A lone view is taken to pass through the middle."""
        boxes = [np.stack(bounds(self.strokes.points))] if len(self.strokes) else []
        for axis, view in self.views.items():
            boxes.append(np.where(np.arange(3) == axis, np.nan, bounds(view.points)))
        if len(self.views) == 1:
            plane = view.points[:, axis].mean()
            reach = np.abs(self.strokes.points[:, axis] - plane).max(initial=0)
            boxes[-1][:, axis] = plane - reach, plane + reach
        return np.stack([np.nanmin(boxes, axis=(0, 1)), np.nanmax(boxes, axis=(0, 1))])
