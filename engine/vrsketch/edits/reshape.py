"""Reshape: a part of the body follows new lines."""

from .carve import Tools
from .contact import Contact
from .gestures import Gesture
from .job import Job
from .pull import Pull

# In sizes of the strokes: the surface that they redraw is no farther from them than this.
FARTHEST = 0.7


def reshape(job: Job, gesture: Gesture) -> Tools:
    contact = Contact.of(job.body, gesture.sketch.points, FARTHEST * gesture.size)
    pull = contact and Pull.onto(gesture.sketch, contact, job.body.box.mean(axis=0), job.calming)
    return Tools(pulls=[pull] if pull else [])
