import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from vrsketch import Sketch, VRSketchError, read_sketch, write_sketch

LINES = Sketch.from_strokes([[(x, 0, z) for z in range(5)] for x in range(3)])


def test_json_of_format_2_keeps_its_labels(tmp_path):
    write_sketch(read_sketch(Path(__file__).parents[1] / "stored/sketch-2.json"), tmp_path / "a.json")
    labels = {name: list(texts) for name, texts in read_sketch(tmp_path / "a.json").labels.items()}
    assert labels == {"layers": ["Legs", ""], "materials": ["Oak", ""], "colors": ["#a0522d", ""]}


def test_an_empty_stroke_takes_its_label_with_it(tmp_path):
    strokes = [{"points": [], "layer": "Gone"}, {"points": [[0, 0, 0]], "layer": "Here"}]
    (tmp_path / "a.json").write_text(json.dumps(strokes))
    assert list(read_sketch(tmp_path / "a.json").layers) == ["Here"]


@pytest.mark.parametrize("label", [{"layer": 3}, {"color": "red"}, {"material": "x" * 256}])
def test_bad_labels_name_their_stroke(label, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([[[0, 0, 0]], {"points": [[1, 1, 1]], **label}]))
    with pytest.raises(VRSketchError, match="stroke 2"):
        read_sketch(tmp_path / "a.json")


def test_labels_follow_their_strokes():
    sketch = replace(LINES, layers=np.array(["0", "1", "2"]))
    middles = sketch.points[:, 2] == 2
    changes = [sketch.take(np.array([2, 0]), True), sketch.keep(~middles), sketch.cut(middles), sketch.thin(middles)]
    for changed in [*changes, sketch.resample(0.3), sketch.with_image(1)]:
        assert list(changed.layers.astype(float)) == list(changed.points[changed.starts, 0])
    assert list(Sketch.join([LINES, sketch]).layers) == ["", "", "", "0", "1", "2"]
