"""Running one conversion over many files, for the command line."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from tqdm import tqdm

from ..errors import VRSketchError
from ..formats import write_mesh
from ..formats.atomic import sparing_user_files
from ..formats.conventions import naming
from ..geometry.mesh import Mesh

# Such as .fbx, .3mf or .x3d, but not the ends of folders such as run-0.5 or results.v2.
_FILE_EXTENSION = re.compile(r"\.(?!v\d+$)(?=.*[a-z])[a-z\d]{1,6}", re.IGNORECASE)


def convert_files(
    sources: Sequence[Path],
    out: Path,
    suffixes: Collection[str],
    suffix: str,
    convert: Callable[..., None],
    other_inputs: Sequence[Path] = (),
    tags: Sequence[str] = ("",),
) -> None:
    """Call `convert(source, target)` for each source, and report each failure on a line. After any, exit with 1.

    `out` is the target if it ends in one of `suffixes`, and else a folder that gets NAME + `suffix`.
    With `tags`, `convert` gets a target for each, whose stem ends in it.
    """
    sources = list(dict.fromkeys(sources))
    is_file = out.suffix.lower() in suffixes and not out.is_dir()
    if is_file and len(sources) > 1:
        raise VRSketchError(f"{out} is one file, but there are {len(sources)} inputs: give a folder")
    if not is_file:
        check_folder(out, f"a file must end in one of {', '.join(suffixes)}")
    inputs = {source.resolve() for source in (*sources, *other_inputs)}
    written: dict[str, Path] = {}

    def convert_one(source: Path) -> None:
        target = out if is_file else out / (source.stem + suffix)
        targets = [target.with_stem(target.stem + tag) for tag in tags]
        # Many file systems ignore case.
        name = target.name.casefold()
        with naming(source):
            if taken := next((path for path in targets if path.resolve() in inputs), None):
                raise VRSketchError(f"its result would overwrite the input {taken}: choose another output")
            if written.setdefault(name, source) != source:
                raise VRSketchError(f"its result would overwrite that of {written[name]}: rename one of them")
            convert(source, *targets)

    with sparing_user_files(out if is_file else None):
        for_each(tqdm(sources, unit="file", disable=len(sources) == 1), convert_one)


def write_variations(
    make: Callable[[Sequence[int]], list[Mesh]], seeds: Sequence[int], targets: Sequence[Path], up: str | None
) -> None:
    """Seeds are quicker together. If that fails each is made alone, so that one seed does not cost the others."""
    try:
        together = make(seeds)
    except VRSketchError:
        if len(seeds) == 1:
            raise
        together = []

    def write(target: Path) -> None:
        index = targets.index(target)
        with naming(target):
            write_mesh(together[index] if together else make([seeds[index]])[0], target, up)

    for_each(targets, write)


def for_each(paths: Iterable[Path], act: Callable[[Path], None]) -> None:
    """A failure gets a line and does not stop the others. After any, exit with 1."""
    failed = False
    for path in paths:
        try:
            act(path)
        except SystemExit:
            # An inner `for_each`, which has reported its own failures.
            failed = True
        except Exception as error:
            message = error if isinstance(error, VRSketchError) else f"{path}: {type(error).__name__}: {error}"
            tqdm.write(f"Error: {message}", sys.stderr)
            failed = True
    if failed:
        raise SystemExit(1)


def check_folder(out: Path, advice: str) -> None:
    """Refuse to make a folder of what was meant as a file."""
    if out.is_file():
        raise VRSketchError(f"{out}: {advice}")
    if not out.is_dir() and _FILE_EXTENSION.fullmatch(out.suffix):
        raise VRSketchError(f"{out}: {advice}. If you want a folder of this name, create it first")
