"""What the commands share."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import click

from ..errors import VRSketchError
from ..options import MAX_SEED

PATH = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1)
SEED = click.IntRange(0, MAX_SEED)
up_option = click.option(
    "--up", type=click.Choice(["z", "y"], False), help="The files' up axis.  [default: y for OBJ, else z]"
)
device_option = click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps.")


def format_option(suffixes: tuple[str, ...]) -> Any:
    kinds = [suffix[1:] for suffix in suffixes]
    return click.option("--format", "kind", type=click.Choice(kinds), default=kinds[0], help="For files in a folder.")


class Commands(click.Group):
    """Adds the commands of a group of entry points, and shows our errors as one line."""

    def __init__(self, *arguments: Any, plugins: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.plugins = plugins

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *sorted(entry_points(group=self.plugins).names)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        return next((entry.load() for entry in entry_points(group=self.plugins, name=cmd_name)), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (VRSketchError, OSError) as error:
            raise click.ClickException(str(error)) from error
