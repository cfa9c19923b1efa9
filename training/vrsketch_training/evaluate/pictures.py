"""Small pictures of sketches and meshes, drawn without a GPU or a display."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation

from vrsketch.geometry.arrays import Array, ranks, unit
from vrsketch.geometry.frame import Frame
from vrsketch.geometry.mesh import Mesh
from vrsketch.geometry.sketch import Sketch

OVERSAMPLING = 2
CLAY = np.array([226, 190, 156])
FIRST_TO_LAST = np.array([(68, 1, 84), (49, 104, 142), (53, 183, 121), (220, 200, 30)])


class Camera:
    """An orthographic view from the front right and above, framed on some points."""

    def __init__(self, points: Array, size: int = 256, azimuth: float = 35, elevation: float = 22) -> None:
        self.size, self.pixels = size, size * OVERSAMPLING
        self.frame = Frame.around(points)
        self.turn = Rotation.from_euler("zx", [-azimuth, elevation - 90], degrees=True).as_matrix()
        seen = self.frame.to_model(points) @ self.turn.T
        self.middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
        self.zoom = 0.86 * self.pixels / np.ptp(seen[:, :2], axis=0).max()

    def sketch(self, sketch: Sketch) -> Image.Image:
        """Strokes go from purple to yellow in drawing order."""
        image = Image.new("RGB", (self.pixels,) * 2, "white")
        pen = ImageDraw.Draw(image)
        stops = np.linspace(0, max(len(sketch) - 1, 1), len(FIRST_TO_LAST))
        for index, stroke in enumerate(sketch.moved(self._project(sketch.points)).strokes):
            colour = tuple(int(np.interp(index, stops, channel)) for channel in FIRST_TO_LAST.T)
            pen.line(stroke[:, :2].ravel().tolist(), colour, OVERSAMPLING + 1)
        return image.reduce(OVERSAMPLING)

    def mesh(self, mesh: Mesh) -> Image.Image:
        """Faces are shaded flat, which hides no flaw."""
        corners = self._project(mesh.vertices)[mesh.faces]
        normal = unit(np.cross(corners[:, 2] - corners[:, 0], corners[:, 1] - corners[:, 0]))
        normal *= np.where(normal[:, 2:] < 0, -1, 1)
        light = 0.22 + 0.62 * (normal @ unit(np.array([-0.45, -0.65, 0.6]))).clip(0) + 0.22 * normal[:, 2]
        pixel, face = self._rasterise(corners)
        image = np.full((self.pixels**2, 3), 255, dtype=np.uint8)
        image[pixel] = (light[face, None] * CLAY).clip(0, 255)
        return Image.fromarray(image.reshape(self.pixels, self.pixels, 3)).reduce(OVERSAMPLING)

    def _project(self, points: Array) -> Array:
        """Pixel column and row, and nearness."""
        seen = (self.frame.to_model(points) @ self.turn.T - self.middle) * self.zoom
        return np.asarray(seen * (1, -1, 1) + self.pixels / 2)

    def _rasterise(self, corners: Array) -> tuple[Array, Array]:
        """Covered pixels and their faces, with the nearest last."""
        low = np.ceil(corners[..., :2].min(axis=1)).clip(0, self.pixels).astype(np.int64)
        span = np.ceil(corners[..., :2].max(axis=1)).clip(0, self.pixels).astype(np.int64) - low
        face = np.repeat(np.arange(len(corners)), span.prod(axis=1))
        row, column = np.divmod(ranks(span.prod(axis=1)), span[face, 0])
        at = low[face] + np.c_[column, row]
        x, y = (corners[face, :, :2] - at[:, None]).transpose(2, 0, 1)
        areas = np.roll(x, -1, 1) * np.roll(y, -2, 1) - np.roll(y, -1, 1) * np.roll(x, -2, 1)
        hit = np.flatnonzero(((areas >= 0).all(1) | (areas <= 0).all(1)) & (areas.sum(1) != 0))
        hit = hit[np.argsort((areas[hit] * corners[face[hit], :, 2]).sum(1) / areas[hit].sum(1))]
        return at[hit, 1] * self.pixels + at[hit, 0], face[hit]


def contact_sheet(columns: list[list[Image.Image]], across: int = 8) -> Image.Image:
    """Each list of equal pictures becomes a column, and columns wrap after `across`."""
    size, height = columns[0][0].width, len(columns[0])
    sheet = Image.new("RGB", (size * min(across, len(columns)), size * height * -(-len(columns) // across)), "white")
    for index, column in enumerate(columns):
        for row, picture in enumerate(column):
            sheet.paste(picture, (size * (index % across), size * (index // across * height + row)))
    return sheet
