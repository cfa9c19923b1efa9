"""Running a program: each block in its own space, then its cuboids placed in the cuboid that it refines."""

from collections import deque
from collections.abc import Callable

from ...errors import VRSketchError
from .attach import attach
from .cuboid import Cuboid
from .program import BOUNDS, Program, Statement
from .vectors import Vector, add, clamp, multiply, scale, with_component

# Far deeper than any real program. It ends a block that contains itself.
MAX_DEPTH = 16
# Nested rows multiply, so a few lines could else ask for billions.
MAX_CUBOIDS = 10_000
# Each attach looks at the cuboid's earlier ones, and each copy repeats them.
MAX_MOVES = 32


BlockRunner = Callable[[tuple[Statement, ...]], list[Cuboid]]


def run(program: Program, runner: BlockRunner | None = None) -> list[Cuboid]:
    """The cuboids that no block refines, breadth first, and within a block in the order of their making.

    `runner` stands in for `run_block`, for callers that keep its results.
    """
    runner = runner or run_block
    root = next(iter(program.blocks))
    results = {root: runner(program.blocks[root])}
    queue, leaves, count = deque([(root, results[root][0], 1)]), [], 0
    while queue:
        name, host, depth = queue.popleft()
        if name not in results:
            results[name] = runner(program.blocks[name])
        bounds, *cuboids = results[name]
        count += len(cuboids)
        if depth > MAX_DEPTH or count > MAX_CUBOIDS:
            limit = f"{MAX_DEPTH} levels of nesting" if depth > MAX_DEPTH else f"{MAX_CUBOIDS:,} cuboids"
            raise VRSketchError(f"line {program.blocks[name][0].line}: {name} passes the limit of {limit}")
        for cuboid in cuboids:
            placed = _place(cuboid, bounds, host)
            placed.block = name
            if cuboid.name in program.blocks:
                queue.append((cuboid.name, placed, depth + 1))
            else:
                leaves.append(placed)
    return leaves


def _mirrored(vector: Vector, axis: int) -> Vector:
    return with_component(vector, axis, -vector[axis])


def _place(cuboid: Cuboid, bounds: Cuboid, host: Cuboid) -> Cuboid:
    """As in the authors' interpreter, sizes follow the host's and centres do not, and mirroring is not inherited."""
    centre, frame = cuboid.centre, cuboid.frame
    if host.mirror is not None:
        centre, frame = _mirrored(centre, host.mirror), tuple(scale(_mirrored(e, host.mirror), -1) for e in frame)
    x, y, z = (outer / inner for outer, inner in zip(host.size, bounds.size, strict=True))
    size, centre = multiply(cuboid.size, (x, y, z)), add(host.centre, host.orient(centre))
    frame = tuple(map(host.orient, frame))
    return Cuboid(cuboid.name, size, cuboid.aligned, centre, frame, cuboid.mirror, "", cuboid.pins, cuboid.moves)


def run_block(block: tuple[Statement, ...]) -> list[Cuboid]:
    """Its bounding volume, and then its cuboids."""
    named: dict[str, Cuboid] = {}
    made: list[Cuboid] = []
    for statement in block:
        try:
            made += run_statement(statement, named)
        except (ZeroDivisionError, OverflowError):
            raise VRSketchError(f"line {statement.line}: a cuboid has lost its size or grown without bound") from None
        if len(made) > MAX_CUBOIDS or len(named[statement.names[0]].moves) > MAX_MOVES:
            raise VRSketchError(
                f"line {statement.line}: the limit is {MAX_CUBOIDS:,} cuboids or {MAX_MOVES} attaches of one"
            )
    return made


def run_statement(statement: Statement, named: dict[str, Cuboid]) -> list[Cuboid]:
    """Run one statement on the cuboids of a block so far. Returns those that it makes."""
    numbers = statement.numbers
    if statement.command == "Cuboid":
        name = statement.names[0]
        named[name] = Cuboid(name, (numbers[0], numbers[1], numbers[2]), bool(statement.choice))
        return [named[name]]
    mover, *targets = (named[name] for name in statement.names)
    if statement.command == "attach":
        attach(mover, targets[0], (numbers[0], numbers[1], numbers[2]), (numbers[3], numbers[4], numbers[5]))
    elif statement.command == "squeeze":
        axis, is_low = divmod(statement.choice, 2)
        for target, side in zip(targets, (1.0 - is_low, float(is_low)), strict=True):
            # The bounding volume is met from inside, and any other cuboid from outside.
            x, y, z = numbers[:axis] + (side if target.name == BOUNDS else 1 - side,) + numbers[axis:]
            attach(mover, target, with_component((0.5, 0.5, 0.5), axis, side), (x, y, z))
    else:
        return [_copy(mover, statement, index + 1, named[BOUNDS]) for index in range(statement.copies)]
    return []


def _copy(source: Cuboid, statement: Statement, index: int, bounds: Cuboid) -> Cuboid:
    """A copy is not the source transformed: it is attached anew, to the images of the source's attachment points."""
    axis, reflects = statement.choice, statement.command == "reflect"
    copy = Cuboid(source.name, source.size, source.aligned, mirror=axis if reflects else None)
    for local, target in source.moves:
        at = source.point(local)
        if reflects:
            at, local = _mirrored(at, axis), with_component(local, axis, 1 - local[axis])
        else:
            at = with_component(
                at, axis, at[axis] + index / statement.copies * statement.numbers[0] * bounds.size[axis]
            )
        attach(copy, target, local, clamp(target.local(at)))
    return copy
