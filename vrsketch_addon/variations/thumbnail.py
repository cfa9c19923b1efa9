"""A small picture of a mesh, from the front right and a little above."""

import math
from functools import cache
from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Euler

from vrsketch import Mesh
from vrsketch.geometry.arrays import Array

from ..stubs import untyped

# In pixels: what Blender shows of a preview in a sidebar's grid, on a dense screen.
SIZE = 128
VIEW = np.array(Euler((math.radians(68), 0, math.radians(40))).to_matrix(), dtype=np.float32)
# The share of the picture that the mesh spans.
SPAN = 0.92

_VERTEX = "void main() { place = position; gl_Position = vec4(position.xy, -0.1 * position.z, 1.0); }"
_FRAGMENT = """void main() {
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
    float light = max(dot(normal * sign(normal.z), normalize(vec3(-0.4, 0.6, 0.7))), 0.0);
    color = vec4(vec3(0.3 + 0.62 * light), 1.0);
}"""


def thumbnail(mesh: Mesh) -> Array:
    """SIZE rows of pixels from the bottom up, each packed into 32 bits as Blender's previews are."""
    seen = VIEW.T @ mesh.vertices.T
    low, high = seen.min(axis=1, keepdims=True), seen.max(axis=1, keepdims=True)
    fitted = (seen - (low + high) / 2) * (2 * SPAN / (high - low)[:2].max())
    points = np.ascontiguousarray(fitted.T, dtype=np.float32)
    batch = batch_for_shader(_shader(), "TRIS", {"position": untyped(points)}, indices=untyped(mesh.faces))
    canvas = untyped(gpu.types).GPUOffScreen(SIZE, SIZE)
    with canvas.bind():
        frame = untyped(gpu.state).active_framebuffer_get()
        frame.clear(color=(0, 0, 0, 0), depth=1)
        gpu.state.depth_test_set("LESS")
        gpu.state.depth_mask_set(True)
        batch.draw(_shader())
        gpu.state.depth_test_set("NONE")
        gpu.state.depth_mask_set(False)
        pixels = frame.read_color(0, 0, SIZE, SIZE, 4, 0, "UBYTE")
    canvas.free()
    pixels.dimensions = SIZE * SIZE * 4
    return np.array(pixels, dtype=np.uint8).view(np.int32)


@cache
def _shader() -> Any:
    types = untyped(gpu.types)
    info, passed = types.GPUShaderCreateInfo(), types.GPUStageInterfaceInfo("vrsketch_thumbnail")
    passed.smooth("VEC3", "place")
    info.vertex_in(0, "VEC3", "position")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "color")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return gpu.shader.create_from_info(info)
