"""Running one conversion over many files, for the command line."""

import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from tqdm import tqdm

from ..errors import VRSketchError
from ..formats.conventions import naming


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
    inputs = {source.resolve() for source in (*sources, *other_inputs)}
    written: dict[str, Path] = {}
    failures = 0
    for source in tqdm(sources, unit="file", disable=len(sources) == 1):
        target = out if is_file else out / (source.stem + suffix)
        targets = [target.with_stem(target.stem + tag) for tag in tags]
        # Many file systems ignore case.
        name = target.name.casefold()
        try:
            with naming(source):
                if taken := next((path for path in targets if path.resolve() in inputs), None):
                    raise VRSketchError(f"its result would overwrite the input {taken}: choose another output")
                if name in written:
                    raise VRSketchError(f"its result would overwrite that of {written[name]}: rename one of them")
                convert(source, *targets)
            written[name] = source
        except VRSketchError as error:
            tqdm.write(f"Error: {error}", sys.stderr)
            failures += 1
    if failures:
        raise SystemExit(1)
