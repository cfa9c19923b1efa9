"""Colours as sketches, meshes and renderers hold them."""

import numpy as np

from .arrays import Array


def from_hex(texts: Array) -> Array:
    """Three bytes of sRGB for each "#rrggbb"."""
    return np.frombuffer(bytes.fromhex("".join(texts).replace("#", "")), np.uint8).reshape(-1, 3)


def to_hex(colors: Array) -> Array:
    """A "#rrggbb" for each row of sRGB from 0 to 1."""
    return np.array(["#" + row.tobytes().hex() for row in np.round(colors.clip(0, 1) * 255).astype(np.uint8)], str)


def to_linear(srgb: Array) -> Array:
    """Both run from 0 to 1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear.clip(0) ** (1 / 2.4) - 0.055)
