"""From a code to a program: greedy choices among those that the paper's rules allow, with each line run at once."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np
import torch
from torch import Tensor, nn

from ...geometry.arrays import Array
from ..boxes import Boxes
from ..extract.checks import is_rooted
from ..extract.joints import rounded
from ..extract.tree import THINNEST
from ..jacobian import boxes_of
from ..language.cuboid import Cuboid
from ..language.interpreter import run_statement
from ..language.program import BOUNDS, Program, Statement
from .encoder import MAX_BLOCKS, MAX_STEPS
from .lines import ATTACH, COMMANDS, CUBOID, END, LEVELS, REFLECT, SLOTS, SQUEEZE, START, TRANSLATE, marker, vector_of
from .network import Decoder

# A line is invalid if it puts a corner further out than this many half sizes of its block.
OVERHANG = 1.5
# No row in furniture is longer, so a larger count is the network's error.
MOST_COPIES = 40
# The paper gives up at the first line that fails. Trying this many of the likeliest rejects far fewer.
ATTEMPTS = 4
# Of those, only this many have the same command, so that another command gets its turn.
ATTEMPTS_OF_A_COMMAND = 2
# The commands that may come after each one: declarations, then attaches, then copies.
FOLLOWERS = {
    START: (CUBOID,),
    CUBOID: (CUBOID, ATTACH, SQUEEZE),
    ATTACH: (ATTACH, SQUEEZE, REFLECT, TRANSLATE, END),
    SQUEEZE: (ATTACH, SQUEEZE, REFLECT, TRANSLATE, END),
    REFLECT: (REFLECT, TRANSLATE, END),
    TRANSLATE: (REFLECT, TRANSLATE, END),
}


@torch.inference_mode()
def decode(decoder: Decoder, code: Tensor) -> tuple[Program | None, bool]:
    """The program without its invalid lines, if any is left, and whether all were valid.

    If a part floats because of one block, that block's cuboid stays a plain one.
    """
    program, is_valid = _write(decoder, code)
    if program and not is_rooted(boxes_of(program)):
        for plain in range(len(program.blocks) - 1, 0, -1):
            if (simpler := _write(decoder, code, plain)[0]) and is_rooted(boxes_of(simpler)):
                return simpler, is_valid
    return program, is_valid


def _write(decoder: Decoder, code: Tensor, plain: int | None = None) -> tuple[Program | None, bool]:
    """`plain` is the number of a block to leave out."""
    queue = [(code, np.maximum(decoder.root_size(code).numpy().astype(np.float64), THINNEST), 0)]
    blocks, is_valid = {}, True
    for number, (block_code, size, level) in enumerate(queue):
        writer = _Writer(decoder, block_code, size, level)
        writer.write()
        is_valid &= writer.is_valid
        names = {}
        for position, name in enumerate(name for name in writer.names[1:] if name in writer.grounded):
            names[name] = f"cube{position}"
            if name in writer.children and level + 1 < LEVELS and len(queue) < MAX_BLOCKS:
                if len(queue) == plain:
                    plain = None
                    continue
                names[name] = f"Program_{len(queue)}"
                queue.append((writer.children[name], np.array(writer.cuboids[name].size).clip(THINNEST), level + 1))
        kept = [s for s in writer.statements if s.names[0] in writer.grounded]
        # A cuboid whose block came out empty stays a plain cuboid.
        if names:
            blocks[f"Program_{number}"] = tuple(replace(s, names=tuple(names.get(n, n) for n in s.names)) for s in kept)
    return Program(blocks) if blocks else None, is_valid and len(blocks) == len(queue)


class _Writer:
    """Writes one block. A cuboid is grounded once it has been attached to something that is."""

    def __init__(self, decoder: Decoder, code: Tensor, size: Array, level: int) -> None:
        self.decoder, self.code, self.size = decoder, code, size
        self.setting = np.r_[size, np.eye(LEVELS)[level]]
        self.statements = [Statement("Cuboid", (BOUNDS,), rounded(size), True)]
        self.names, self.grounded, self.is_valid = [BOUNDS], {BOUNDS}, True
        self.links: Counter[frozenset[str]] = Counter()
        self.children: dict[str, Tensor] = {}
        self.cuboids: dict[str, Cuboid] = {}
        self._rerun()

    def write(self) -> None:
        line, last, state = marker(START), START, self.code[None, None]
        for _ in range(MAX_STEPS):
            self.output, state = self.decoder.gru(self.decoder.embed(_tensor(line, self.setting))[None, None], state)
            self.output = self.output[0, 0]
            for attempt, statement in enumerate(islice(self._proposals(last), ATTEMPTS)):
                if statement is None and not attempt:
                    return
                if statement and self._accept(statement):
                    line, last = vector_of(statement, self.names), COMMANDS.index(statement.command)
                    break
            else:
                self.is_valid = False
        self.is_valid = False

    def _proposals(self, last: int) -> Iterator[Statement | None]:
        """The allowed lines, likeliest first. None ends the block."""
        for command in sorted(FOLLOWERS[last], key=(-self._ask(self.decoder.command)).__getitem__):
            if command == END:
                yield None
            elif command != CUBOID:
                yield from islice(self._actions(command), ATTEMPTS_OF_A_COMMAND)
            elif len(self.names) < SLOTS:
                yield self._declaration()

    def _ask(self, head: nn.Module, *given: Array) -> Array:
        return np.asarray(head(torch.cat([self.output, _tensor(np.zeros(0), *given)])).numpy().astype(np.float64))

    def _declaration(self) -> Statement:
        name, both = str(len(self.names)), torch.cat([self.output, self.code])
        if self.decoder.is_leaf(both) <= 0:
            self.children[name] = self.decoder.child(both)
        size = self._ask(self.decoder.size, self.size).clip(THINNEST, self.size)
        return Statement("Cuboid", (name,), rounded(size), bool(self._ask(self.decoder.aligned, self.size)[0] > 0))

    def _actions(self, command: int) -> Iterator[Statement]:
        logits = self._ask(self.decoder.indices, np.eye(len(COMMANDS))[command]).reshape(3, SLOTS)
        targets = [index for index, name in enumerate(self.names) if name in self.grounded]
        count = {ATTACH: 1, SQUEEZE: 2}.get(command, 0)
        choices = np.array(
            list(product(range(1, len(self.names)) if count else targets[1:], *[targets] * count)), dtype=int
        )
        choices = choices.reshape(-1, count + 1)
        for indices in choices[np.argsort(-logits[np.arange(count + 1), choices].sum(axis=1))]:
            names, chosen = tuple(self.names[index] for index in indices), np.eye(SLOTS)[indices].ravel()
            if statement := self._joining(names, chosen) if count else self._copying(command, names[0], chosen):
                yield statement

    def _joining(self, names: tuple[str, ...], chosen: Array) -> Statement | None:
        mover, *targets = names
        # The paper allows two links only with the bounding volume. Extraction also holds both ends on one cuboid.
        if mover in targets or any(
            self.links[frozenset((mover, target))] + targets.count(target) > 2 for target in targets
        ):
            return None
        if len(targets) == 1:
            numbers = self._ask(self.decoder.attach, chosen).clip(0, 1)
            # A first attach to the bounding volume is to its floor or ceiling, so that nothing hangs in the air.
            if targets == [BOUNDS] and mover not in self.grounded:
                numbers[4] = min(numbers[4], 0.1) if numbers[4] < 0.5 else max(numbers[4], 0.9)
            return Statement("attach", names, rounded(numbers))
        faces, place = np.split(self._ask(self.decoder.squeeze, chosen), [6])
        face = 2 + faces[2:4].argmax() if BOUNDS in targets else faces.argmax()
        return Statement("squeeze", names, rounded(place.clip(0, 1)), int(face))

    def _copying(self, command: int, name: str, chosen: Array) -> Statement | None:
        axes, (copies, share) = np.split(self._ask(self.decoder.symmetry, chosen, self.size), [3])
        used = [s.choice for s in self.statements if s.names == (name,) and s.command == COMMANDS[command]]
        for axis in np.argsort(-axes).tolist():
            if axis not in used and command == TRANSLATE:
                count = int(np.clip(copies.round(), 1, MOST_COPIES))
                return Statement("translate", (name,), rounded(np.clip([share], 0, 1)), axis, count)
            if axis not in used and self.cuboids[name].centre[axis] <= 0:
                return Statement("reflect", (name,), (), axis)
        return None

    def _accept(self, statement: Statement) -> bool:
        mover, *targets = statement.names
        try:
            boxes = Boxes.of_cuboids(run_statement(statement, self.cuboids) or [self.cuboids[mover]])
            is_valid = (np.abs(boxes.bounds) < OVERHANG * self.size / 2).all() and min(self.cuboids[mover].size) > 0
        except (ZeroDivisionError, OverflowError):
            is_valid = False
        if not is_valid:
            self._rerun()
            return False
        self.statements.append(statement)
        self.names += [mover] * (statement.command == "Cuboid")
        self.grounded.update([mover] * bool(targets))
        self.links.update(frozenset((mover, target)) for target in targets)
        return True

    def _rerun(self) -> None:
        for statement in self.statements:
            run_statement(statement, self.cuboids)


def _tensor(*parts: Array) -> Tensor:
    return torch.from_numpy(np.concatenate(parts, dtype=np.float32))
