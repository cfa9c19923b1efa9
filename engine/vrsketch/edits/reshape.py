"""Reshape: a part of the body follows new lines."""

import numpy as np

from .add import add
from .carve import Tools
from .contact import Contact
from .gestures import Gesture
from .job import Job
from .pull import Pull
from .remake import Remade

# In sizes of the strokes: the surface that they redraw is no farther from them than this.
FARTHEST = 0.7
# In sizes of the strokes: loose pieces with less volume than a cube of this side are what is left of the old part.
CRUMB = 0.15


def reshape(job: Job, gesture: Gesture) -> Tools:
    if gesture.kind == "exact":
        return add(job, gesture)
    contact = Contact.of(job.body, gesture.sketch.points, FARTHEST * gesture.size)
    sketch = gesture.sketch
    if not contact or not gesture.size or not contact.is_near(sketch.points):
        return Tools()
    if gesture.kind == "figure":
        covered = np.vstack([sketch.points, contact.feet(sketch.points)])
        added, taken = Remade.of(job, sketch, covered, keeps_solid=False).changes()
        return Tools(
            [added] * (not added.is_empty()), [taken] * (not taken.is_empty()), crumb=(CRUMB * gesture.size) ** 3
        )
    pull = Pull.onto(sketch, contact, job.body.box.mean(axis=0), job.calming)
    return Tools(pulls=[pull] if pull else [])
