"""Lightning Artist Toolkit drawings: JSON with layers of frames of strokes, bare or zipped as `.latk`."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.sketch import Sketch
from .archives import unzip_first
from .sketch_json import LONGEST_LABEL
from .text import check_json_size, read_text

# Only a creator, a version and a frame rate come before the key that marks these files.
HEAD_BYTES = 4096


def is_latk(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.search(rb'"grease_pencil"\s*:', file.read(HEAD_BYTES)))


def read(path: Path) -> Sketch:
    """Of an animation, each layer gives its first frame that has strokes."""
    if path.suffix.lower() == ".json":
        text = read_text(path)
    else:
        # macOS adds hidden members to the zips that it makes.
        content = unzip_first(path, lambda name: name.endswith(".json") and not name.startswith("__MACOSX"))
        text = (content or b"").decode("utf-8-sig", "replace")
    check_json_size(text)
    strokes, layers = [], []
    try:
        for pencil in json.loads(text)["grease_pencil"]:
            for layer in pencil["layers"]:
                frames = ([s["points"] for s in frame["strokes"] if s.get("points")] for frame in layer["frames"])
                for points in next(filter(None, frames), []):
                    strokes.append([point["co"] for point in points])
                    layers.append(str(layer.get("name", ""))[:LONGEST_LABEL])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise VRSketchError("this is not a Latk drawing, or it is damaged") from error
    return replace(Sketch.from_strokes(strokes), layers=np.array(layers, dtype=str))
