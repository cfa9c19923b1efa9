"""The authors' text format."""

import re
from collections.abc import Iterator
from typing import Any

from ...errors import VRSketchError
from .program import AXES, BOUNDS, FACES, Program, Statement

# Room for the most cuboids allowed, each with a declaration and an attach.
MAX_LINES = 20_000
# Of one `translate`, so that a slip of the finger cannot ask for millions of boxes.
MAX_COPIES = 1000
# Products of a few such numbers stay finite, even in single precision.
MAX_NUMBER = 1e9
# The authors' name for the first block.
ROOT = "Program_0"
# Each command's arguments: c a cuboid, f a number, n a count, a an axis, s a face and b a flag.
SIGNATURES = {"Cuboid": "fffb", "attach": "ccffffff", "squeeze": "cccsff", "reflect": "ca", "translate": "canf"}
_CHOICES = {"a": AXES, "s": FACES, "b": ("False", "True")}
_HEADER = re.compile(r"Assembly\s+(\w+)\s*\{")
_CALL = re.compile(r"(?:(\w+)\s*=\s*)?(\w+)\s*\(([^()]*)\)")


def parse(text: str) -> Program:
    lines = text.removeprefix("\ufeff").splitlines()
    if len(lines) > MAX_LINES:
        raise VRSketchError(f"the program has {len(lines):,} lines, and the limit is {MAX_LINES:,}")
    is_flat = not any(_HEADER.match(line.strip()) for line in lines)
    blocks: dict[str, list[Statement]] = {ROOT: []} if is_flat else {}
    block, declared = blocks.get(ROOT), set[str]()
    for number, raw in enumerate(lines, 1):
        line = raw.partition("#")[0].strip()
        try:
            if not line:
                continue
            if block is None:
                header = _HEADER.fullmatch(line)
                if not header or header[1] in blocks:
                    raise ValueError("expected 'Assembly NAME {', with a name that is not yet used")
                block = blocks[header[1]] = []
                declared = set()
            elif line == "}" and block and not is_flat:
                block = None
            else:
                block.append(_statement(line, number, declared))
        except ValueError as error:
            raise VRSketchError(f"line {number}: {error}") from None
    if not all(blocks.values()) or (block is not None and not is_flat):
        raise VRSketchError(f"line {max(len(lines), 1)}: the program is empty, or ends without a '}}'")
    return Program({name: tuple(statements) for name, statements in blocks.items()})


def _statement(line: str, number: int, declared: set[str]) -> Statement:
    call = _CALL.match(line)
    if not call or call[2] not in SIGNATURES or bool(call[1]) != (call[2] == "Cuboid"):
        raise ValueError("expected NAME = Cuboid(...), attach(...), squeeze(...), reflect(...) or translate(...)")
    if rest := line[call.end() :].strip(";, \t"):
        raise ValueError(f"{rest[:40]!r} follows the statement: write one on each line, and start comments with #")
    name, command, words = call[1], call[2], [word.strip() for word in call[3].split(",")]
    signature = SIGNATURES[command]
    if name and len(words) == 3:
        words.append("False")
    if len(words) != len(signature):
        raise ValueError(f"{command} takes {len(signature)} arguments, not {len(words)}")
    if not declared and name != BOUNDS:
        raise ValueError(f"a block must start by declaring {BOUNDS}")
    if name in declared:
        raise ValueError(f"{name} is already declared")
    values = [(kind, _argument(kind, word, declared)) for kind, word in zip(signature, words, strict=True)]
    names, numbers = (tuple(value for kind, value in values if kind == wanted) for wanted in "cf")
    if name:
        if min(numbers) <= 0:
            raise ValueError("a cuboid's sizes must be above zero")
        declared.add(name)
    elif names[0] == BOUNDS:
        raise ValueError(f"{BOUNDS} cannot be moved or copied")
    choice = next((value for kind, value in values if kind in _CHOICES), 0)
    return Statement(command, names or (name,), numbers, choice, dict(values).get("n", 1), number)


def _argument(kind: str, word: str, declared: set[str]) -> Any:
    if kind == "c":
        if word not in declared:
            raise ValueError(f"{word[:40]!r} has not been declared")
        return word
    if kind in _CHOICES:
        if word not in _CHOICES[kind]:
            raise ValueError(f"expected one of {', '.join(_CHOICES[kind])}, found {word[:40]!r}")
        return _CHOICES[kind].index(word)
    try:
        value = float(word)
    except ValueError:
        raise ValueError(f"expected a number, found {word[:40]!r}") from None
    if not abs(value) <= MAX_NUMBER:
        raise ValueError(f"numbers must lie within {MAX_NUMBER:g} of zero")
    if kind == "n" and not (value.is_integer() and 1 <= value <= MAX_COPIES):
        raise ValueError(f"the number of copies must be a whole number from 1 to {MAX_COPIES}")
    return int(value) if kind == "n" else value


def to_text(program: Program) -> str:
    lines = []
    for name, block in program.blocks.items():
        lines += [f"Assembly {name} {{", *(f"\t{_print(statement)}" for statement in block), "}"]
    return "\n".join(lines) + "\n"


def with_numbers_of(program: Program, text: str) -> str:
    """The text that a program was parsed from, with its present numbers. Comments and layout stay."""
    lines = text.splitlines(keepends=True)
    for old, new in zip(parse(text).statements(), program.statements(), strict=True):
        if new.numbers != old.numbers:
            lines[old.line - 1] = _CALL.sub(_print(new), lines[old.line - 1], count=1)
    return "".join(lines)


def _print(statement: Statement) -> str:
    sources: dict[str, Iterator[Any]] = {
        "c": iter(statement.names),
        "f": map(float, statement.numbers),
        "n": iter([statement.copies]),
    }
    signature = SIGNATURES[statement.command]
    words = (_CHOICES[kind][statement.choice] if kind in _CHOICES else str(next(sources[kind])) for kind in signature)
    call = f"{statement.command}({', '.join(words)})"
    return f"{statement.names[0]} = {call}" if statement.command == "Cuboid" else call
