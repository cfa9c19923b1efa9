"""The training commands. They join `vrsketch` through entry points, and import their heavy parts only when run."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from vrsketch import Options, VRSketchError
from vrsketch.cli.options import COUNT, PATH, device_option, up_option

POSITIVE = click.FloatRange(0, min_open=True)
# More steps than any run takes.
UNBOUNDED = 10**8


@click.command()
@click.argument("mesh_dir", type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="The data set's folder. An existing one is continued.")
@click.option("--sketches", default=4, type=COUNT, help="Synthetic sketches of each shape that has no drawn ones.")
@click.option("--workers", type=COUNT, help="Processes.  [default: one for each core]")
@up_option
def dataset(mesh_dir: Path, out: Path, sketches: int, workers: int | None, up: str | None) -> None:
    """Make a data set from a folder of meshes, and any sketches beside them."""
    if not find_spec("numba"):
        raise VRSketchError("this command needs the training extra: pip install '.[training]' in VRSketch's folder")
    from .data.build import build_dataset

    counts = build_dataset(mesh_dir, out, sketches, up, workers)
    click.echo(f"{out}: {counts['made']} shapes made, {counts['kept']} already there, {counts['failed']} skipped")
    if not counts["made"] + counts["kept"]:
        raise SystemExit(1)


@click.command()
@click.argument("data", required=False, type=PATH)
@click.option("-o", "--out", required=True, type=PATH, help="The run's folder. The same command resumes it.")
@click.option(
    "--preset", type=click.Choice(["default", "paper-vqvae", "paper"]), default="default", help="Which model."
)
@click.option("--init", help="Fine-tune this model or run, or the shipped 'default' or its small 'draft'.")
@click.option("--steps", type=COUNT, help="The run's length.  [default: 9000, or 500 to fine-tune our model]")
@click.option("--minutes", type=POSITIVE, help="Save and stop after this long.")
@click.option("--finish-in", type=POSITIVE, help="Take as many steps as fit into this many minutes, and end the run.")
@click.option("--compile", "compiled", is_flag=True, help="On a GPU, spend a minute or two to make each step quicker.")
@click.option("--procedural", type=click.FloatRange(0, 1), default=0.0, help="Share of procedural shapes beside DATA.")
@click.option("--size", type=click.Choice(["tiny", "default", "large"]), default="default", help="Without --init.")
@click.option(
    "--rate", type=POSITIVE, help="The peak learning rate.  [default: 0.01, 0.002 with --init, 1e-4 for the paper]"
)
@click.option("--batch-size", type=COUNT, help="A process's.  [default: 6 on a CPU, 64 on a GPU, paper 16]")
@click.option("--workers", type=click.IntRange(0), help="Processes that make data.  [default: 0 on a CPU, else all]")
@click.option("--save-seconds", type=click.FloatRange(0), default=60, help="The time between checkpoints.")
@click.option("--seed", default=0, type=click.IntRange(0))
@click.option(
    "--sketch-as", type=click.Choice(["sequence", "unordered", "points"]), default="sequence", help="Ablation."
)
@click.option("--augment/--no-augment", default=True, help="The paper's stroke and point dropping and stroke swapping.")
@device_option
def train(data: Path | None, out: Path, init: str | None, steps: int | None, rate: float | None, **given: Any) -> None:
    """Train a model on a data set, or on procedural shapes if there is none."""
    from vrsketch.models.device import keep_freed_memory
    from vrsketch.models.load import SHIPPED

    from .train.loop import Budget, train_model
    from .train.run import Recipe

    keep_freed_memory()
    procedural = given.pop("procedural")
    recipe = Recipe(
        data=str(data.resolve()) if data else None,
        procedural_share=procedural if data else 1.0,
        init=init if init in (None, *SHIPPED) else str(Path(init or "").resolve()),
        rate=rate or (1e-4 if given["preset"] != "default" else 0.002 if init else 0.01),
        **{name: given.pop(name) for name in ("preset", "size", "seed", "sketch_as", "augment")},
    )
    fine_tuning = init and recipe.preset == "default"
    budget = Budget(steps or (UNBOUNDED if given["finish_in"] else 500 if fine_tuning else 9000), **given)
    step, last = train_model(out, recipe, budget)
    click.echo(f"{out}: step {step} of {last}" + (". Run this again to go on" if step < last else ""))


@click.command()
@click.argument("data", required=False, type=PATH)
@click.option("-o", "--out", type=PATH, help="A folder for scores.json and contact sheets.")
@click.option("--model", "models", multiple=True, default=["default"], help="Repeat it to compare runs.")
@click.option(
    "--fraction",
    "fractions",
    multiple=True,
    default=[1.0],
    type=click.FloatRange(0.01, 1),
    help="Give only this first part of each sketch. Repeat it for several.",
)
@click.option("--split", type=click.Choice(["validation", "train", "all"]), default="validation")
@click.option("--surfaces", type=PATH, help="An .npz of true surfaces. DATA is then a folder of sketches.")
@click.option("--seed", default=Options.seed)
@click.option("--steps", type=COUNT, multiple=True, help="Denoising steps. Repeat it for several.")
@click.option("--finished/--unfinished", default=Options.finished, help="What the model is told of the sketches.")
@click.option("--raw", is_flag=True, help="Score what the network makes, without any repair or tidying.")
@device_option
@up_option
def evaluate(
    data: Path | None,
    out: Path | None,
    models: tuple[str, ...],
    fractions: tuple[float, ...],
    steps: tuple[int, ...],
    split: str,
    surfaces: Path | None,
    raw: bool,
    device: str,
    up: str | None,
    **choices: Any,
) -> None:
    """Score models on a data set, or on procedural shapes if there is none."""
    from vrsketch.cli.batch import check_folder
    from vrsketch.formats.atomic import sparing_user_files
    from vrsketch.models.device import keep_freed_memory
    from vrsketch.pipeline import RAW, Rules

    from .data.open import open_shapes
    from .evaluate.cases import dataset_cases, procedural_cases, surface_cases
    from .evaluate.scores import Trial, evaluate_models, format_table

    def cases() -> Any:
        if surfaces:
            return surface_cases(data or Path(), surfaces, up)
        return dataset_cases(open_shapes(data), split) if data else procedural_cases()

    keep_freed_memory()
    trials = [Trial(model, count, share) for model in models for count in steps or [None] for share in fractions]
    if out:
        check_folder(out, "give a folder")
    with sparing_user_files():
        rows = evaluate_models(cases, trials, Options(**choices), RAW if raw else Rules(), device, out)
    click.echo(format_table(rows))


@click.command()
@click.argument("data", type=PATH, required=False)
@click.option("--surfaces", type=PATH, help="An .npz of true surfaces. DATA then has their sketches, and no meshes.")
@click.option("--every", default=1, type=COUNT, help="Take only each Nth shape.")
@click.option("-o", "--out", type=PATH, help="A folder for a picture of each edit.")
@click.option("--model", type=PATH, help="A model file or a training run.  [default: the shipped model]")
@device_option
@up_option
def evaluate_edits(
    data: Path | None,
    surfaces: Path | None,
    every: int,
    out: Path | None,
    model: Path | None,
    device: str,
    up: str | None,
) -> None:
    """Score edits on a folder of meshes, or time them on large meshes if there is none."""
    from vrsketch.models.device import keep_freed_memory
    from vrsketch.models.load import load_model

    from .evaluate.cases import surface_cases
    from .evaluate.edit_times import time_edits
    from .evaluate.edits import mesh_cases, score_drift, score_edits

    keep_freed_memory()
    loaded = load_model(model, device)
    if data:
        cases = list(surface_cases(data, surfaces, up))[::every] if surfaces else list(mesh_cases(data, up, every))
        tables = [score_edits(loaded, cases, not surfaces, out), score_drift(loaded, cases)]
    else:
        tables = [time_edits(loaded)]
    for table in tables:
        click.echo(" " * 20 + "".join(f"{key:>11}" for key in next(iter(table.values()))))
        for name, row in table.items():
            click.echo(f"{name:20}" + "".join(f"{value:11.2f}" for value in row.values()))
