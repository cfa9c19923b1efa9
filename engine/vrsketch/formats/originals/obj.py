"""An OBJ file, patched line by line."""

import os
import re
from collections import defaultdict
from itertools import compress
from pathlib import Path

import numpy as np

from ...errors import VRSketchError
from ...geometry.arrays import Array
from ...geometry.mesh import Mesh
from ...geometry.patch import Patch
from .. import obj
from ..text import read_text
from .rows import alike

# What the three numbers of a corner, as in 1/2/3, count.
TABLES = ("v", "vt", "vn")
# The statements that list corners, and how many words come before those.
LISTS = {"f": 1, "l": 1, "p": 1, "curv": 3, "surf": 5}
# A backslash continues such a statement on the next line.
CONTINUED = re.compile(r"^[ \t]*(?:v[tn]?|[flp]|curv|surf)[ \t](?:.*\\[ \t]*\n)+", re.MULTILINE)


class ObjFile:
    def __init__(self, path: Path) -> None:
        self.path, contents = path, obj.parse(read_text(path))
        self.polygons, self.places = contents.polygons, contents.polygons.triangle_corners(contents.vertices)
        self.mesh = Mesh(contents.vertices, self.polygons.corners[self.places])

    def patched(self, patch: Patch, target: Path) -> bytes:
        """The tables come first. New faces follow the face that they take their group and material from."""
        owners = self.polygons.owners(self.places[:, 0])
        patch, text = patch.by_polygons(self.mesh.faces, owners), _Statements(self.path)
        lines = text.face_lines[owners]
        places = (self.places - self.polygons.starts[owners, None])[patch.sources].tolist()
        sources = [
            [text.corners[line][at] for at in own] for line, own in zip(lines[patch.sources], places, strict=True)
        ]
        # The mesh also has the points that were sampled on curves, and the file does not.
        sampled = np.s_[len(text.tables["v"]) : len(self.mesh.vertices)]
        made = self._new_corners(patch, np.array(sources, np.int64).reshape(-1, 3, 3), text)

        kept = patch.kept_vertices(self.mesh.faces, len(self.mesh.vertices))
        kept[sampled], kept[text.on_lines] = False, True
        numbers = np.cumsum(kept).tolist()
        text.tables["v"] = list(compress(text.tables["v"], np.delete(kept, sampled)))

        def listed(corners: list[list[int]]) -> str:
            return " ".join(f"{numbers[v]}/{t + 1 or ''}/{n + 1 or ''}".rstrip("/") for v, t, n in corners)

        following = defaultdict(list)
        for line, face in zip(lines[patch.sources].tolist(), made.tolist(), strict=True):
            following[line].append(f"f {listed(face)}")
        removed = set(lines[patch.removed].tolist())
        out = [self._relinked(line, target) for line in text.libraries]
        out += [f"{name} {row}" for name, rows in text.tables.items() for row in rows]
        for number, line in enumerate(text.lines):
            if number not in removed:
                out.append(f"{line} {listed(text.corners[number])}" if number in text.corners else line)
            out += following.get(number, ())
        return "\n".join([*out, ""]).encode(errors="surrogateescape")

    def _new_corners(self, patch: Patch, sources: Array, text: "_Statements") -> Array:
        """(k, 3, 3) like `sources`: each corner's row in each table, or -1. The rows are added to the tables."""
        old, weights = patch.vertex_mixes(self.mesh.faces, len(self.mesh.vertices))
        colors = np.einsum("vs,vsn->vn", weights, text.numbers("v", old, 6)[..., 3:])
        has_colors = len(text.tables["v"][0].split()) >= 6
        text.add("v", np.c_[patch.vertices, colors] if has_colors else patch.vertices)

        vertices = np.concatenate([self.mesh.vertices, patch.vertices])
        uvs = patch.corner_values(text.numbers("vt", sources[..., 1], 2))
        normals = patch.corner_normals(vertices, text.numbers("vn", sources[..., 2], 3))
        made = np.stack([patch.faces] + [np.full_like(patch.faces, -1)] * 2, axis=-1)
        for column, values in ((1, uvs), (2, normals)):
            rows = sources[..., column]
            # An old corner keeps its row, or importers would cut the UV map apart there.
            is_old = (patch.faces[:, :, None] == sources[:, None, :, 0]) & ~patch.is_new[:, None, None]
            made[..., column] = np.take_along_axis(rows, is_old.argmax(axis=2), axis=1)
            is_mixed = ~is_old.any(axis=2) & (rows >= 0).all(axis=1, keepdims=True)
            if is_mixed.any():
                first, kind = alike(values[is_mixed])
                made[is_mixed, column] = text.add(TABLES[column], values[is_mixed][first]) + kind
        return made

    def _relinked(self, name: str, target: Path) -> str:
        """The materials stay where they are, beside their textures."""
        library = self.path.parent.resolve() / name
        if library.anchor == target.resolve().anchor:
            library = Path(os.path.relpath(library, target.parent.resolve()))
        return f"mtllib {library.as_posix()}"


class _Statements:
    """The file's tables and material libraries, and its other `lines`, whose `corners` are kept apart."""

    def __init__(self, path: Path) -> None:
        self.tables: dict[str, list[str]] = {name: [] for name in TABLES}
        self.libraries: list[str] = []
        self.lines: list[str] = []
        self.corners: dict[int, list[list[int]]] = {}
        self.on_lines: list[int] = []
        # Names in another encoding go through byte for byte.
        text = path.read_text("utf-8-sig", errors="surrogateescape").rstrip("\0\n")
        for line in CONTINUED.sub(lambda found: re.sub(r"\\\s*\n", " ", found[0]), text).split("\n"):
            words = line.partition("#")[0].split() or [""]
            if words[0] in TABLES:
                self.tables[words[0]].append(" ".join(words[1:]))
            elif words[0] == "mtllib":
                self.libraries.append(line.strip().removeprefix("mtllib").strip())
            elif start := LISTS.get(words[0]):
                corners = self.corners[len(self.lines)] = list(map(self._corner, words[start:]))
                self.lines.append(" ".join(words[:start]))
                if words[0] != "f" or len(corners) < 3:
                    self.on_lines += [corner[0] for corner in corners]
            else:
                self.lines.append(line)
        self.face_lines = np.array([at for at, own in self.corners.items() if self.lines[at] == "f" and len(own) > 2])

    def _corner(self, word: str) -> list[int]:
        """Counted from zero, and -1 for none."""
        rows = [-1, -1, -1]
        try:
            for column, part in enumerate(word.split("/")):
                if part:
                    rows[column] = row - 1 if (row := int(part)) >= 0 else len(self.tables[TABLES[column]]) + row
        except (ValueError, IndexError):
            raise VRSketchError(f"the original's corner {word[:30]!r} is not like 1/2/3") from None
        return rows

    def numbers(self, name: str, rows: Array, width: int) -> Array:
        """The first numbers of these rows of a table, and zeros where there are none."""
        wanted, places = np.unique(rows, return_inverse=True)
        try:
            words: list[list[str]] = [self.tables[name][row].split() if row >= 0 else [] for row in wanted.tolist()]
            values = np.array([[*own, *"0" * width][:width] for own in words], float).reshape(-1, width)
        except (ValueError, IndexError):
            raise VRSketchError(f"a face of the original refers to a {name!r} line that is missing or broken") from None
        return values[places.reshape(rows.shape)]

    def add(self, name: str, values: Array) -> int:
        """Returns the first new row."""
        self.tables[name] += [" ".join(map(repr, row)) for row in values.tolist()]
        return len(self.tables[name]) - len(values)
