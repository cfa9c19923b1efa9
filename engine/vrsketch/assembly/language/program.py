"""A parsed program."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

# The name of the invisible cuboid that each block starts with.
BOUNDS = "bbox"
AXES = ("X", "Y", "Z")
# A face's axis is half its index, and it lies on the positive side if the index is even.
FACES = ("right", "left", "top", "bot", "front", "back")


@dataclass(frozen=True)
class Statement:
    """`names` starts with the cuboid that is declared, moved or copied. `numbers` are the continuous parameters.

    `choice` is a declaration's aligned flag, a squeeze's face or a symmetry's axis. `copies` is a translate's count.
    """

    command: str
    names: tuple[str, ...]
    numbers: tuple[Any, ...]
    choice: int = 0
    copies: int = 1
    line: int = 0


@dataclass(frozen=True)
class Program:
    """Blocks by name, with the root first. A cuboid that has a block's name is refined by that block."""

    blocks: dict[str, tuple[Statement, ...]]

    @property
    def size(self) -> tuple[Any, ...]:
        """Of the root's bounding volume."""
        return next(iter(self.blocks.values()))[0].numbers

    def statements(self) -> list[Statement]:
        """Of all blocks, in the order of `parameters`."""
        return [statement for block in self.blocks.values() for statement in block]

    def parameters(self) -> list[Any]:
        return [number for statement in self.statements() for number in statement.numbers]

    def with_parameters(self, numbers: Iterable[Any]) -> Program:
        """The same program with other parameters. Given a tensor's elements, running it is differentiable in them."""
        values = list(numbers)
        if len(values) != len(self.parameters()):
            raise ValueError(f"the program has {len(self.parameters())} parameters, not {len(values)}")
        given = iter(values)

        def renumbered(s: Statement) -> Statement:
            # `dataclasses.replace` would take a fifth of a slider's time.
            return Statement(s.command, s.names, tuple(islice(given, len(s.numbers))), s.choice, s.copies, s.line)

        return Program({name: tuple(map(renumbered, block)) for name, block in self.blocks.items()})
