"""The `vrsketch` command. PyTorch is imported inside the commands, so that help and mistakes answer at once."""

import gc
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .. import __version__, find_parts, split_parts
from ..assembly.files import WRITABLE_PARTS
from ..formats import (
    MESH_SUFFIXES,
    WRITABLE_SKETCHES,
    read_mesh,
    read_sketch,
    read_sketch_or_mesh,
    write_mesh,
    write_sketch,
)
from ..geometry.mesh import Mesh
from ..options import AXES, EDIT_MODES, READINGS, Options, Style, checked_seeds
from ..startup import importing_libraries
from .assembly import assembly, out_option, write_each
from .batch import convert_files, write_variations
from .options import PATH, SEED, Commands, device_option, format_option, up_option

if TYPE_CHECKING:
    from ..engine import Engine

steps_option = click.option("--steps", type=int, help="Denoising steps.  [default: the model's own]")
model_option = click.option("--model", type=PATH, help="A model file or a training run.  [default: the shipped model]")


@click.group(
    cls=Commands,
    plugins="vrsketch.commands",
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def main() -> None:
    """Turn 3D strokes into meshes."""


main.add_command(assembly)


@main.command()
@click.argument("sketches", nargs=-1, required=True, type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="A mesh file, or a folder for a mesh of each sketch.")
@format_option(MESH_SUFFIXES)
@click.option("--seed", default=Options.seed, help="0 gives the most likely shape, and others give variations.")
@click.option("--variations", type=int, help="This many meshes of each sketch, from --seed on, named NAME-SEED.")
@steps_option
@click.option("--finished/--unfinished", default=Options.finished, help="Unfinished adds parts that are not drawn yet.")
@click.option("--smoothing", type=float, help="0 follows strokes closely, 1 takes them as rough.  [default: automatic]")
@click.option("--symmetry", type=click.Choice(AXES, False), help="Mirror along this axis, of the sketch with Z up.")
@click.option("--read", type=click.Choice(READINGS, False), default="auto", help="Are flat strokes views, or in 3D?")
@click.option("--use-radius", is_flag=True, help="A part drawn as a single line is as thick as its stroke.")
@click.option("--preview", is_flag=True, help="A quicker mesh, with a quarter of the faces.")
@click.option("--fine", is_flag=True, help="A slower mesh, with twice the detail along each side.")
@click.option("--faces", type=int, help="At most this many faces, from 12 up, or the fewest that keep every part.")
@click.option("--quads", is_flag=True, help="Quads in place of triangles, in OBJ and PLY files.")
@click.option("--hollow", is_flag=True, help="Leave only a wall of each body. One with a level top opens there.")
@click.option("--wall", type=float, help="Hollow, with a wall this thick in the sketch's units.  [default: automatic]")
@model_option
@device_option
@up_option
def generate(
    sketches: tuple[Path, ...],
    out: Path,
    kind: str,
    variations: int | None,
    model: Path | None,
    device: str,
    up: str | None,
    hollow: bool,
    wall: float | None,
    **choices: Any,
) -> None:
    """Make a mesh from each sketch (.curves, .json, .obj, .tilt, .latk, .svg, .ply, .glb, .gltf or .stl)."""
    options = Options(hollow=0.0 if hollow and wall is None else wall, **choices)
    seeds = checked_seeds(range(options.seed, options.seed + (1 if variations is None else variations)))
    engine = _start(model, device)

    def convert(source: Path, *targets: Path) -> None:
        strokes = read_sketch(source, up)
        write_variations(lambda some: engine.variations(strokes, options, some), seeds, targets, up)

    tags = [f"-{seed}" if variations else "" for seed in seeds]
    convert_files(sketches, out, MESH_SUFFIXES, f".{kind}", convert, tags=tags)


@main.command()
@click.argument("mesh", type=PATH)
@click.argument("sketch", type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="A mesh file. In the mesh's format, it keeps UVs and all.")
@click.option("--mode", type=click.Choice(EDIT_MODES, False), default="add", help="What the strokes do.")
@click.option("--seed", default=Options.seed, help="0 gives the most likely part, and others give variations.")
@click.option("--smoothing", type=float, help="0 follows strokes closely, 1 takes them as rough.  [default: automatic]")
@click.option("--symmetry", type=click.Choice(AXES, False), help="Repeat the edit beyond the mesh's middle, with Z up.")
@click.option("--use-radius", is_flag=True, help="A limb or a groove is as thick as its stroke.")
@click.option("--fine", is_flag=True, help="A slower mesh, with twice the detail along each side.")
@click.option("--faces", type=int, help="The most faces for each part that the model makes.  [default: 8000]")
@model_option
@device_option
@up_option
def edit(
    mesh: Path, sketch: Path, out: Path, mode: str, model: Path | None, device: str, up: str | None, **choices: Any
) -> None:
    """Add to a mesh, cut it or reshape a part of it, with the strokes of a sketch. The rest stays as it is."""
    options, suffix = Options(**choices), mesh.suffix.lower()

    def convert(source: Path, target: Path) -> None:
        with importing_libraries():
            from ..formats.originals import read_original

            original, engine = read_original(source, up), _start(model, device)
            patch, notes = engine.edit(original.mesh, strokes, mode, options)
        for note in notes:
            engine.notify(note)
        original.write(patch, target, engine.notify)

    strokes = read_sketch(sketch, up)
    convert_files([mesh], out, MESH_SUFFIXES, suffix if suffix in MESH_SUFFIXES else ".glb", convert, [sketch])


@main.command()
@click.argument("meshes", nargs=-1, required=True, type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="A sketch file, or a folder for a sketch of each mesh.")
@format_option(WRITABLE_SKETCHES)
@click.option("--seed", default=Style.seed, help="Picks one of many ways to draw the mesh.")
@click.option("--detail", default=Style.detail, help="From 0, a few lines, to 1, a dense drawing.")
@click.option("--hand-error", default=Style.hand_error, help="How far strokes stray, in percent of the shape's size.")
@click.option("--hatching", default=Style.hatching, help="The number of patches of parallel lines.")
@up_option
def sketch(meshes: tuple[Path, ...], out: Path, kind: str, up: str | None, **choices: Any) -> None:
    """Draw a sketch of each mesh (.obj, .ply, .stl, .glb, .gltf or .off)."""
    style = Style(**choices)
    from ..synthesis.sketcher import draw_mesh

    def convert(source: Path, target: Path) -> None:
        write_sketch(draw_mesh(read_mesh(source, up), style), target, up)

    convert_files(meshes, out, WRITABLE_SKETCHES, f".{kind}", convert)


@main.command()
@click.argument("shapes", nargs=-1, required=True, type=PATH, metavar="SKETCH_OR_MESH...")
@out_option
@format_option(WRITABLE_PARTS)
@click.option("--seed", default=0, type=SEED, help="Picks one of the ways to split the shape.")
@click.option("--split", is_flag=True, help="Write the shape itself, as a closed and named piece for each part.")
@model_option
@device_option
@up_option
def parts(
    shapes: tuple[Path, ...],
    out: Path,
    kind: str,
    seed: int,
    split: bool,
    model: Path | None,
    device: str,
    up: str | None,
) -> None:
    """Fit a program of editable boxes to each sketch or mesh."""
    engine = cache(lambda: _start(model, device))

    def mesh_of(source: Path) -> Mesh:
        shape = read_sketch_or_mesh(source, up)
        return shape if isinstance(shape, Mesh) else engine().generate(shape, Options())

    def write_pieces(source: Path, target: Path) -> None:
        write_mesh(split_parts(mesh_of(source), seed=seed), target, up)

    if split:
        convert_files(shapes, out, MESH_SUFFIXES, ".glb" if kind == "txt" else f".{kind}", write_pieces)
    else:
        write_each(shapes, out, kind, up, lambda source: find_parts(mesh_of(source), seed))


@main.command()
@click.argument("sketches", nargs=-1, type=PATH)
@click.option("--quick", is_flag=True, help="Only the stages of each sketch.")
@click.option(
    "--paper/--no-paper", default=None, help="Also time the paper's model, in 5 GB of memory.  [default: unless quick]"
)
@click.option("--repeats", default=7, type=click.IntRange(1))
@model_option
@device_option
@up_option
def bench(
    sketches: tuple[Path, ...],
    quick: bool,
    paper: bool | None,
    repeats: int,
    model: Path | None,
    device: str,
    up: str | None,
) -> None:
    """Time each stage from strokes to mesh, and other everyday work, on your sketches or a small and a large one."""
    given = {path.stem: read_sketch(path, up) for path in sketches}
    loaded = _start(model, device).loaded()
    from .bench.report import report

    for line in report(loaded, model, given, repeats, quick, not quick if paper is None else paper):
        click.echo(line)


@main.command()
@model_option
@device_option
def doctor(model: Path | None, device: str) -> None:
    """Show versions and devices, and run a short self-test. Send this with a fault."""
    from ..doctor import FAILED, diagnose

    has_failed = False
    for line in diagnose(model, device):
        click.echo(line)
        has_failed |= FAILED in line
    raise SystemExit(int(has_failed))


def _start(model: Path | None, device: str) -> "Engine":
    with importing_libraries():
        from ..engine import Engine
        from ..models.device import keep_freed_memory

        # The libraries' objects stay to the end. Collections, above all the one at the exit, need not visit them.
        gc.freeze()
    keep_freed_memory()
    return Engine(model, device, lambda notice: click.echo(notice, err=True))
