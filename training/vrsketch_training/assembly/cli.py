"""The training commands of `vrsketch assembly`."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vrsketch import VRSketchError
from vrsketch.cli.assembly import model_option
from vrsketch.cli.options import COUNT, PATH, SEED

if TYPE_CHECKING:
    from vrsketch.assembly import Program

# Of the procedural programs that a model learns from.
TRAINING_SEED = 0
# Another seed gives programs that it has not seen.
VALIDATION_SEED = 1
# Enough for steady figures, and made within a minute.
VALIDATION_COUNT = 500
# The realism judge splits each set in two, and a covariance needs two rows.
FEWEST_MEASURED = 4
training_option = click.option(
    "--train", "training", type=PATH, help="A file with the name of a training program on each line."
)


@click.command()
@click.argument("programs", required=False, type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="A new model file, ending in .safetensors.")
@training_option
@click.option("--count", default=5000, type=COUNT, help="How many procedural programs, without PROGRAMS.")
@click.option("--epochs", default=30, type=COUNT)
@click.option(
    "--width", default=128, type=click.IntRange(16, 2048), help="Of the code and the GRUs. The paper has 256."
)
@click.option("--seed", default=0, type=SEED)
def train(
    programs: Path | None, out: Path, training: Path | None, count: int, epochs: int, width: int, seed: int
) -> None:
    """Train a model on a folder of programs, or on procedural furniture if there is none."""
    if out.suffix != ".safetensors" or out.exists():
        raise VRSketchError(f"{out}: give a file that ends in .safetensors and does not exist yet")
    out.parent.mkdir(parents=True, exist_ok=True)
    from vrsketch.assembly.vae.model import KIND
    from vrsketch.models.device import keep_freed_memory
    from vrsketch.models.files import write_model

    from .loop import train_programs

    keep_freed_memory()
    write_model(train_programs(_programs(programs, training, TRAINING_SEED, count), width, epochs, seed), KIND, out)


@click.command()
@click.argument("programs", required=False, type=PATH)
@training_option
@click.option("--validation", type=PATH, help="Likewise, for programs that the model has not seen.")
@click.option("-n", "--count", default=1000, type=click.IntRange(FEWEST_MEASURED), help="Samples.")
@model_option
def evaluate(
    programs: Path | None, training: Path | None, validation: Path | None, count: int, model: Path | None
) -> None:
    """Measure a model's samples against a folder of programs, or against procedural furniture if there is none."""
    if programs and not (training and validation):
        raise VRSketchError("say which programs are which, with --train and --validation")
    from vrsketch.assembly.vae.model import ProgramModel

    from .scores import measure_model

    loaded = ProgramModel.load(model)
    known = _programs(programs, training, TRAINING_SEED, count)
    unseen = _programs(programs, validation, VALIDATION_SEED, min(count, VALIDATION_COUNT))
    if min(len(known), len(unseen)) < FEWEST_MEASURED:
        raise VRSketchError(f"each list needs at least {FEWEST_MEASURED} programs")
    columns = ("samples", "validation")
    click.echo(" " * 18 + "".join(f"{column:>12}" for column in columns))
    for name, row in measure_model(loaded, known, unseen, count).items():
        click.echo(f"{name:18}" + "".join(f"{row[column]:12.3g}" if column in row else " " * 12 for column in columns))


def _programs(folder: Path | None, names: Path | None, seed: int, count: int) -> "list[Program]":
    from .programs import procedural_programs, read_programs

    if names and not folder:
        raise VRSketchError(f"{names} names programs, so give their folder too")
    return read_programs(folder, names) if folder else list(islice(procedural_programs(seed), count))
