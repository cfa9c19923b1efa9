"""The one exception that users see."""


class VRSketchError(Exception):
    """A problem with the user's input or set-up, worded as one line that names the cause."""
