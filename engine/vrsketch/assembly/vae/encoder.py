"""Programs as padded batches, one level of their hierarchy at a time, and their codes."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...errors import VRSketchError
from ..language.program import Program
from .lines import COMMAND, END, LEVELS, SIZE, SLOTS, START, marker, vector_of
from .network import Encoder

# The most lines of a block. It also ends a decoder that never writes an end marker.
MAX_STEPS = 100
# The most blocks that a written program has: a root, and one for each of its cuboids.
MAX_BLOCKS = 11


@dataclass(frozen=True)
class Block:
    """`lines` run from start to end, without the bounding volume. `children` are the blocks that refine some."""

    size: tuple[float, ...]
    lines: Tensor
    children: dict[int, "Block"]


def block_of(program: Program, name: str | None = None, level: int = 0) -> Block:
    """The root, with the blocks below it."""
    header, *statements = program.blocks[name or next(iter(program.blocks))]
    names = [statement.names[0] for statement in (header, *statements) if statement.command == "Cuboid"]
    if len(names) > SLOTS or len(statements) > MAX_STEPS or level >= LEVELS:
        raise VRSketchError(
            f"the model takes {LEVELS} levels of blocks, of {SLOTS - 1} cuboids and {MAX_STEPS} lines each"
        )
    lines = np.stack([marker(START), *(vector_of(statement, names) for statement in statements), marker(END)])
    refined = {
        at: s.names[0] for at, s in enumerate(statements, 1) if s.command == "Cuboid" and s.names[0] in program.blocks
    }
    children = {at: block_of(program, child, level + 1) for at, child in refined.items()}
    return Block(header.numbers, torch.from_numpy(lines), children)


@dataclass(frozen=True)
class Level:
    """`hosts` gives the block and the line that each block of the next level refines."""

    sizes: Tensor
    lines: Tensor
    lengths: Tensor
    hosts: tuple[Tensor, Tensor]


def levels_of(blocks: list[Block]) -> list[Level]:
    if not blocks:
        return []
    hosts = torch.tensor(
        [(row, at) for row, block in enumerate(blocks) for at in block.children], dtype=torch.long
    ).view(-1, 2)
    level = Level(
        torch.tensor([block.size for block in blocks]),
        pad_sequence([block.lines for block in blocks], batch_first=True),
        torch.tensor([len(block.lines) for block in blocks]),
        (hosts[:, 0], hosts[:, 1]),
    )
    return [level, *levels_of([child for block in blocks for child in block.children.values()])]


def where_written(network: nn.Module, lines: Tensor) -> Tensor:
    """Apply a network to the lines that are no padding. Packed sequences do that too, but learn slowly on a CPU."""
    written = lines[..., COMMAND].any(-1).nonzero(as_tuple=True)
    results = network(lines[written])
    return results.new_zeros(*lines.shape[:2], results.shape[1]).index_put(written, results)


def encode(encoder: Encoder, levels: list[Level]) -> tuple[Tensor, Tensor]:
    """The mean and the log variance of each program's code. A refined cuboid's line is replaced by its block's code."""
    codes = encoder.start.weight[:0]
    for level in reversed(levels):
        # The start marker carries the block's size, as the bounding volume has no line.
        lines = level.lines.clone()
        lines[:, 0, SIZE] = level.sizes
        embedded = where_written(encoder.embed, lines).index_put(level.hosts, codes)
        outputs = encoder.gru(embedded, encoder.start.weight.repeat(1, len(embedded), 1))[0]
        codes = outputs[torch.arange(len(outputs)), level.lengths - 1]
    mean, log_variance = encoder.posterior(codes).chunk(2, -1)
    return mean, log_variance
