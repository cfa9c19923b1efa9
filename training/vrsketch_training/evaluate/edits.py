"""Scoring edits: a part is taken away or distorted, drawn again, and held against the true surface in its region."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from manifold3d import Manifold
from PIL import Image
from scipy.spatial import KDTree
from tqdm import tqdm

from vrsketch import Mesh, Options, Sketch, Style, VRSketchError, read_mesh
from vrsketch.edits.body import Body
from vrsketch.edits.carve import Tools, carve
from vrsketch.edits.difference import patch_of
from vrsketch.edits.edit import make_patch
from vrsketch.edits.refine import refined
from vrsketch.formats import READABLE_MESHES
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.frame import Frame
from vrsketch.models.base import Model
from vrsketch.pipeline import make_mesh
from vrsketch.synthesis.sketcher import draw_mesh

from ..data.samples import sample_surface
from .cases import Case
from .pictures import Camera, contact_sheet
from .scores import MAX_PICTURED, attempt, save_picture

# All lengths are for a shape whose longest side is 2.
# Half the side of the box that holds a part, and how many places are tried for it.
PART_REACH = 0.4
TRIES = 24
# Surface within this of the box's sides is the part's neck.
NECK = 0.06
# A part has at least this length of stroke, and this many true points.
LEAST_INK = 0.5
LEAST_POINTS = 30
# How far a part is bent aside before it is reshaped.
DISTORTION = 0.12
# Points agree if they are this near. It is half the paper's, as a part is small.
THRESHOLD = 0.02
# A true point stands for a disc of this radius, as there are too few to measure to.
DISC = 0.05
# Surface that is farther than this from a part's box or an added stroke should not change.
FAR = 0.3
SAMPLE_SPACING = 0.008
MOST_SAMPLES = 200_000

Scores = dict[str, float]


@dataclass(frozen=True)
class Part:
    """The box with this `centre`, and the strokes in it."""

    centre: Array
    strokes: Sketch

    def depth(self, points: Array) -> Array:
        return np.asarray(PART_REACH - np.abs(points - self.centre).max(axis=1))


def mesh_cases(folder: Path, up: str | None, every: int = 1) -> Iterator[Case]:
    """Each mesh in a folder or under it, with a sketch by a slightly shaky hand."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in READABLE_MESHES)
    if not paths:
        raise VRSketchError(f"{folder} has no meshes")
    for path in paths[::every]:
        try:
            mesh = read_mesh(path, up)
            mesh = Mesh(Frame.around(mesh.vertices).to_model(mesh.vertices), mesh.faces)
            sketch = draw_mesh(mesh, Style(hand_error=0.2))
        except VRSketchError as error:
            tqdm.write(f"Skipped: {error}")
            continue
        yield Case(path.stem, path.parent.name, sketch, sample_surface(mesh), lambda mesh=mesh: mesh)  # type: ignore[misc]


def score_edits(model: Model, cases: Iterable[Case], has_meshes: bool, out: Path | None) -> dict[str, Scores]:
    """Without true meshes, the shape that is edited is the one generated from all strokes."""
    rows, columns = defaultdict(list), list[list[Image.Image]]()
    for case in tqdm(cases, "Edits", unit="shape", leave=False):
        case = _fitted(case)
        start = time.process_time()
        whole = attempt(partial(make_mesh, model), case.sketch, Options())
        seconds = time.process_time() - start
        if not len(whole.faces) or not (part := _choose_part(case)):
            continue
        mesh = case.picture() if has_meshes else whole
        starts = {"add": _without(mesh, part), "reshape": _distorted(mesh, part)}
        rows["generated anew"].append(_scores(whole, mesh, case.surface, part) | {"seconds": seconds})
        shown = [whole]
        for mode, before in starts.items():
            start = time.process_time()
            after = _edited(model, before, part.strokes, mode)
            seconds = time.process_time() - start
            rows[f"before {mode}"].append(_scores(before, mesh, case.surface, part) | {"seconds": 0})
            rows[mode].append(_scores(after, mesh, case.surface, part) | {"seconds": seconds})
            shown += [before, after]
        if out and len(columns) < MAX_PICTURED:
            camera = Camera(case.surface[:, :3], 192)
            columns.append([camera.mesh(case.picture()), camera.sketch(part.strokes), *map(camera.mesh, shown)])
    if out and columns:
        save_picture(contact_sheet(columns, 10), out / "edits.png")
    return _means(rows)


def score_drift(model: Model, cases: Iterable[Case]) -> dict[str, Scores]:
    """How far a shape that is not locked moves, away from one more stroke: its last, or a horn on its top."""
    rows = defaultdict(list)
    for case in tqdm(cases, "Drift", unit="shape", leave=False):
        sketch = _fitted(case).sketch
        top = sketch.points[sketch.points[:, 2].argmax()]
        horn = Sketch.from_strokes([np.linspace(top, top + (0.05, 0, 0.3), 8)])
        sketches = sketch.take(np.arange(len(sketch) - 1)), sketch, Sketch.join([sketch, horn])
        meshes = [attempt(partial(make_mesh, model), own, Options()) for own in sketches]
        for index, name in enumerate(("last stroke", "a horn")):
            added = sketches[index + 1].take(np.array([-1])).resample(FAR / 10).points
            if all(len(mesh.faces) for mesh in meshes[index : index + 2]):
                moves = _moves(meshes[index], meshes[index + 1], partial(_is_far, added))
                rows[name].append({"mean_move": 1000 * moves.mean(), "moved": 100 * np.mean(moves > THRESHOLD)})
    return _means(rows)


def _is_far(stroke: Array, points: Array) -> Array:
    return np.asarray(KDTree(stroke).query(points)[0] > FAR)


def _means(rows: dict[str, list[Scores]]) -> dict[str, Scores]:
    if not rows:
        raise VRSketchError("none of the shapes could be scored")
    return {
        name: {"n": len(found)} | {key: float(np.mean([row[key] for row in found])) for key in found[0]}
        for name, found in rows.items()
    }


def _fitted(case: Case) -> Case:
    frame = Frame.around(case.surface[:, :3])
    surface = np.c_[frame.to_model(case.surface[:, :3]), case.surface[:, 3:]]

    def picture() -> Mesh:
        mesh = case.picture()
        return Mesh(frame.to_model(mesh.vertices), mesh.faces)

    return replace(case, sketch=case.sketch.placed(frame.to_model), surface=surface, picture=picture)


def _choose_part(case: Case) -> Part | None:
    """Of some extremities, the one with the most surface for the size of its neck."""
    points, dense, parts = case.surface[:, :3], case.sketch.resample(0.02), []
    for direction in np.random.default_rng(0).normal(size=(TRIES, 3)):
        part = Part(points[(points @ direction).argmax()], dense)
        depths, is_inked = part.depth(points), part.depth(dense.points) > 0
        if is_inked.any() and np.count_nonzero(depths > 0) >= LEAST_POINTS:
            strokes = dense.keep(is_inked)
            if strokes.travel[-1] > LEAST_INK:
                ratio = np.count_nonzero(depths > 0) / (1 + np.count_nonzero(np.abs(depths) < NECK))
                parts.append((ratio, replace(part, strokes=strokes.take(np.flatnonzero(strokes.counts > 1)))))
    return max(parts, key=lambda pair: pair[0])[1] if parts else None


def _without(mesh: Mesh, part: Part) -> Mesh:
    box = Manifold.cube([2 * PART_REACH] * 3, center=True).translate(part.centre)
    patch = patch_of(carve(Body.of(mesh), Tools(taken=[box])), mesh)
    return patch.applied(mesh) if patch else mesh


def _distorted(mesh: Mesh, part: Part) -> Mesh:
    mesh = refined(mesh, part.centre[None], 2 * PART_REACH, PART_REACH / 5)[0]
    shares = np.sin(np.pi / 2 * (part.depth(mesh.vertices) / PART_REACH).clip(0)) ** 2
    inward = -part.centre / np.linalg.norm(part.centre)
    return Mesh(mesh.vertices + DISTORTION * shares[:, None] * inward, mesh.faces)


def _edited(model: Model, mesh: Mesh, strokes: Sketch, mode: str) -> Mesh:
    """An edit that is refused leaves the mesh as it was, and is scored so."""
    try:
        return make_patch(lambda: model, mesh, strokes, mode, Options())[0].applied(mesh)
    except VRSketchError:
        return mesh


def _samples(mesh: Mesh) -> Array:
    return np.hstack(mesh.sample(SAMPLE_SPACING, MOST_SAMPLES, np.random.default_rng(0)))


def _gaps(points: Array, surface: Array, disc: float) -> tuple[Array, Array]:
    """From each point to the discs of a surface, and the index of the nearest."""
    gaps, nearest = KDTree(surface[:, :3], balanced_tree=False).query(points[:, :3], 4)
    heights = ((points[:, None, :3] - surface[nearest, :3]) * surface[nearest, 3:]).sum(axis=2)
    gaps = np.hypot(heights, (np.sqrt((gaps**2 - heights**2).clip(0)) - disc).clip(0))
    return gaps.min(axis=1), nearest[:, 0]


def _moves(before: Mesh, after: Mesh, is_far: Callable[[Array], Array]) -> Array:
    """From far points of each surface to the other."""
    both = _samples(before), _samples(after)
    far = (own[:4000][is_far(own[:4000, :3])] for own in both)
    return np.concatenate(
        [[0], *(_gaps(own, other, 2 * SAMPLE_SPACING)[0] for own, other in zip(far, both[::-1], strict=True))]
    )


def _scores(result: Mesh, original: Mesh, truth: Array, part: Part) -> Scores:
    """In percent: F-score and agreement of normals in the part's box, and the far surface that has moved."""
    made = _samples(result)
    own, true = made[part.depth(made[:, :3]) > 0][:4000], truth[part.depth(truth[:, :3]) > 0]
    there, back = _gaps(own, truth, DISC), _gaps(true, made, 2 * SAMPLE_SPACING)
    precision, recall = (np.count_nonzero(gaps < THRESHOLD) / max(len(gaps), 1) for gaps, _ in (there, back))
    moves = _moves(original, result, lambda points: part.depth(points) < -FAR)
    return {
        "f": 200 * precision * recall / (precision + recall + 1e-9),
        "normals": 100 * float(np.abs((true[:, 3:] * made[back[1], 3:]).sum(axis=1)).mean()),
        "moved": 100 * float(np.mean(moves > THRESHOLD)),
    }
