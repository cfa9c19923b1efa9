"""The `vrsketch assembly` commands. SciPy and PyTorch are imported only by those that need them."""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..assembly.files import WRITABLE_PARTS, read_parts, write_parts
from ..assembly.language.program import Program
from ..assembly.parts import Parts
from ..errors import VRSketchError
from ..formats import MESH_SUFFIXES
from ..formats.atomic import sparing_user_files
from ..formats.conventions import naming
from ..formats.meshes import read_points
from .batch import check_folder, convert_files, for_each
from .options import COUNT, PATH, SEED, Commands, format_option, up_option

if TYPE_CHECKING:
    from ..assembly.vae.model import ProgramModel

# Enough to show thin legs. More only slow the search for nearest points.
TARGET_POINTS = 20_000
out_option = click.option("-o", "--out", required=True, type=PATH, help="A program or mesh file, or a folder.")
model_option = click.option("--model", type=PATH, help="A model file.  [default: the shipped model of furniture]")


@click.group(cls=Commands, plugins="vrsketch.assembly_commands")
def assembly() -> None:
    """Work with ShapeAssembly programs."""


@assembly.command()
@click.argument("programs", nargs=-1, required=True, type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="A mesh file, or a folder for a mesh of each program.")
@format_option(MESH_SUFFIXES)
@up_option
def run(programs: tuple[Path, ...], out: Path, kind: str, up: str | None) -> None:
    """Make a mesh of each program's boxes."""
    convert_files(programs, out, MESH_SUFFIXES, f".{kind}", lambda source, to: write_parts(read_parts(source), to, up))


@assembly.command()
@click.argument("graphs", nargs=-1, required=True, type=PATH)
@out_option
@format_option(WRITABLE_PARTS)
@click.option("--strict", is_flag=True, help="Refuse programs that the paper would not train on.")
@click.option("--up", type=click.Choice(["z", "y"], False), help="The files' up axis.  [default: y for boxes]")
def extract(graphs: tuple[Path, ...], out: Path, kind: str, strict: bool, up: str | None) -> None:
    """Write a program for each part graph or list of boxes (.json)."""
    from ..assembly.extract.builder import extract_parts
    from ..assembly.extract.checks import fault_of
    from ..assembly.extract.part_graphs import read_part_graph

    def make(source: Path) -> Parts:
        parts, boxes = extract_parts(read_part_graph(source, up))
        if strict and (fault := fault_of(parts.program, boxes)):
            raise VRSketchError(f"the program is refused, as {fault}")
        return parts

    write_each(graphs, out, kind, up, make)


@assembly.command()
@click.argument("program", type=PATH)
@click.argument("targets", nargs=-1, required=True, type=PATH)
@out_option
@format_option(WRITABLE_PARTS)
@up_option
def fit(program: Path, targets: tuple[Path, ...], out: Path, kind: str, up: str | None) -> None:
    """Fit a program's numbers to each mesh or point cloud (.ply or .xyz)."""
    from ..assembly.fit import fit_parts

    start = read_parts(program).program
    write_each(targets, out, kind, up, lambda source: fit_parts(start, read_points(source, up, TARGET_POINTS)), program)


@assembly.command()
@click.argument("targets", nargs=-1, required=True, type=PATH)
@out_option
@format_option(WRITABLE_PARTS)
@click.option("--fit/--no-fit", default=True, help="Also fit the program's numbers.")
@click.option("--seed", default=0, type=SEED)
@model_option
@up_option
def infer(
    targets: tuple[Path, ...], out: Path, kind: str, fit: bool, seed: int, model: Path | None, up: str | None
) -> None:
    """Let the model write a program for each mesh or point cloud."""
    loaded = _load(model)
    write_each(targets, out, kind, up, lambda source: loaded.infer(read_points(source, up, TARGET_POINTS), fit, seed))


@assembly.command()
@click.option("-o", "--out", required=True, type=PATH, help="A folder for the numbered programs.")
@format_option(WRITABLE_PARTS)
@click.option("-n", "--count", default=10, type=COUNT)
@click.option("--seed", default=0, type=SEED)
@model_option
def sample(out: Path, kind: str, count: int, seed: int, model: Path | None) -> None:
    """Let the model write new programs, of shapes that hold together and stand."""
    _write_numbered(islice(_load(model).standing_samples(seed), count), out, f"sample-{seed}", kind)


@assembly.command()
@click.argument("ends", nargs=2, type=PATH, metavar="FIRST LAST")
@click.option("-o", "--out", required=True, type=PATH, help="A folder for the numbered programs.")
@format_option(WRITABLE_PARTS)
@click.option("-n", "--count", default=8, type=click.IntRange(2), help="With both ends.")
@model_option
def interpolate(ends: tuple[Path, Path], out: Path, kind: str, count: int, model: Path | None) -> None:
    """Let the model write programs that lead from one to another."""
    loaded, codes = _load(model), []
    for path in ends:
        with naming(path):
            codes.append(loaded.code_of(read_parts(path).program))
    _write_numbered(loaded.between(codes[0], codes[1], count), out, f"{ends[0].stem}-{ends[1].stem}", kind)


def write_each(
    sources: tuple[Path, ...], out: Path, kind: str, up: str | None, make: Callable[[Path], Parts], *inputs: Path
) -> None:
    convert_files(
        sources, out, WRITABLE_PARTS, f".{kind}", lambda source, to: write_parts(make(source), to, up), inputs
    )


def _write_numbered(programs: Iterable[Program], folder: Path, name: str, kind: str) -> None:
    check_folder(folder, "give a folder, and choose the files' format with --format")
    numbered = {folder / f"{name}-{number:04}.{kind}": program for number, program in enumerate(programs)}
    with sparing_user_files():
        for_each(numbered, lambda path: write_parts(Parts.of(numbered[path]), path))


def _load(model: Path | None) -> "ProgramModel":
    from ..assembly.vae.model import ProgramModel

    return ProgramModel.load(model)
