"""Meshes as OBJ: quads, UVs, vertex colours, a group for each layer, and materials in a file beside it."""

import re
from pathlib import Path

import numpy as np

from ..geometry.arrays import Array
from ..geometry.colors import from_hex, to_linear
from ..geometry.mesh import Mesh

# OBJ has a fixed number of decimals, which is chosen to resolve the shape's size to this many digits.
DIGITS = 7


def obj_files(mesh: Mesh, path: Path) -> dict[Path, bytes]:
    library, files, lines = path.with_name(f"{_word(path.stem)}.mtl"), {}, []
    layers, materials = _words(mesh.layer_names), _words(mesh.material_names)
    if mesh.material_colors is not None:
        files[library] = "".join(map(_material, materials, mesh.material_colors)).encode()
        lines.append(f"mtllib {library.name}\n")

    decimals = max(1, DIGITS - int(np.log10(np.ptp(mesh.vertices, axis=0).max() or 1)))
    if mesh.colors is None:
        lines.append(_rows("v" + f" %.{decimals}f" * 3, mesh.vertices))
    else:
        lines.append(_rows("v" + f" %.{decimals}f" * 3 + " %.4f" * 3, np.hstack([mesh.vertices, mesh.colors / 255])))
    corners, corner = mesh.polygons + 1, " %d"
    if mesh.uvs is not None:
        # Corners that share a UV must share its line, or importers cut the map apart there.
        uvs, places = np.unique(mesh.uvs[..., 0] + 1j * mesh.uvs[..., 1], return_inverse=True)
        lines.append(_rows("vt %.7f %.7f", np.c_[uvs.real, uvs.imag]))
        corners, corner = np.stack([corners, places.reshape(corners.shape) + 1], axis=-1), " %d/%d"

    for layer, material, polygons in mesh.groups():
        lines += [f"g {layers[layer]}\n"] if layers else []
        lines += [f"usemtl {materials[material]}\n"] if materials else []
        lines.append(_rows("f" + corner * corners.shape[1], corners[polygons]))
    return {path: "".join(lines).encode(), **files}


def _rows(pattern: str, rows: Array) -> str:
    return f"{pattern}\n" * len(rows) % tuple(rows.ravel().tolist())


def _material(name: str, color: str) -> str:
    diffuse = to_linear(from_hex(np.array([color or "#ffffff"])) / 255)
    return f"newmtl {name}\n" + _rows("Kd %.6f %.6f %.6f", diffuse)


def _word(text: str) -> str:
    """OBJ has no quotes, so a space, a line break or a sign of its own would end a name."""
    return re.sub(r"[^\w.+-]", "_", text)


def _words(names: Array | None) -> list[str]:
    """Names that differ stay different."""
    words: dict[str, None] = {}
    for name in () if names is None else names:
        word = _word(name)
        while word in words:
            word += "_"
        words[word] = None
    return list(words)
