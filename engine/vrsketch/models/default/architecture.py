"""The settings that size a network. A model file stores them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    token_width: int = 64
    token_depth: int = 2
    # Channels at 16³, 8³ and 4³ cells.
    widths: Sequence[int] = (48, 96, 192)
    depth: int = 1
    # Channels at 32³ cells, which the refiner gets.
    features: int = 16
    refiner_width: int = 32
    # For ablations: "unordered" hides stroke and point indices, and "points" also hides strokes and directions.
    sketch_as: str = "sequence"
    # Transformer blocks at 8³ cells, on the way down and again on the way up.
    attention: int = 0
    # True for weights that have learnt only 3D sketches, as in files of version 1.
    wires_only: bool = False
    # A smaller network that is trained alongside, and makes the drafts.
    draft: Architecture | None = None

    @property
    def imagines(self) -> bool:
        """Whether the network is of the size that is meant to invent parts, and to make sound shapes of full noise.

        Smaller ones give lumps for noise and add no legs, so rules vary and complete their shapes.
        """
        return self.attention > 0

    def __post_init__(self) -> None:
        if isinstance(self.draft, dict):
            object.__setattr__(self, "draft", Architecture(**self.draft))
