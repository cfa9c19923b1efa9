"""Nothing that the user has made is lost."""

import random

import bpy
import edits
import numpy as np
import pytest
from scenes import (
    BOX,
    TABLE,
    add_strokes,
    drawing_of,
    generate,
    module,
    parts,
    pencil,
    results,
    select,
    set_live,
    settle,
    world_vertices,
)


@pytest.fixture(autouse=True)
def quick_meshes(empty_file):
    bpy.context.scene.vrsketch.detail = "DRAFT"


@pytest.mark.parametrize("edit", [*edits.OF_THE_MESH, lambda _: bpy.ops.vrsketch.keep_shape()])
def test_an_edited_mesh_is_never_replaced(edit):
    pencil()
    first = generate()
    data = first.data
    edit(first)
    assert generate() != first and first.data == data
    generate()
    assert len(results()) == 2


@pytest.mark.parametrize("edit", edits.OF_THE_OBJECT)
def test_an_edited_object_gets_new_meshes_and_is_never_deleted(edit):
    sketch = pencil()
    first = generate()
    edit(first)
    assert generate(variation=1) == first
    set_live(True)
    add_strokes(sketch, [[(0, 0, 1), (0, 0, 2)]])
    settle()
    drawing_of(sketch).remove_strokes()
    sketch.data.update_tag()
    settle()
    assert results() == [first]


def test_looking_in_edit_mode_is_no_edit():
    sketch, result = pencil(), generate()
    select(result)
    bpy.context.view_layer.objects.active = result
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")
    select(sketch)
    assert generate() == result


def test_a_result_that_moves_with_its_sketch_is_still_replaced():
    sketch, result = pencil(), generate()
    sketch.parent = result.parent = edits.empty()
    sketch.parent.location.x = 3
    assert generate() == result and world_vertices(result)[:, 0].min() > 1.9


@pytest.mark.parametrize("when", [0, 9])
def test_an_edit_while_a_draft_is_on_its_way_is_kept(when):
    sketch, result, live = pencil(), generate(), module("live")
    set_live(True)
    sketch.location.z += 0.1
    bpy.context.view_layer.update()
    live.tick(bpy.context)
    for _ in range(when):
        if not live.state.pending[0].is_checked:
            live.tick(bpy.context)
    edits.move_vertex(result)
    before = local_vertices(result)
    settle()
    np.testing.assert_array_equal(local_vertices(result), before)


def test_the_cage_of_parts_is_no_sketch():
    pencil(), generate()
    bpy.ops.vrsketch.generate_parts()
    set_live(True)
    assert len(results()) == 1


class Artist:
    """Does things at random, each as an undo step, and remembers by name what must be found afterwards."""

    def __init__(self, seed, folder):
        self.random, self.file = random.Random(seed), str(folder / "walk.blend")
        # For each of the user's objects: its mesh's vertices where they must stay, else None.
        self.work, self.history = {}, []

    def pick(self, objects):
        objects = sorted((obj for obj in objects if obj.visible_get()), key=lambda obj: obj.name)
        return self.random.choice(objects) if objects else None

    def sketch(self):
        obj = self.pick(obj for obj in bpy.context.scene.objects if obj.type == "GREASEPENCIL") or pencil()
        select(obj)
        return obj

    def new_sketch(self):
        select(pencil([stroke + (0, self.random.uniform(3, 9), 0) for stroke in self.random.choice((BOX, TABLE))]))

    def draw(self):
        sketch = self.sketch()
        start = np.array(drawing_of(sketch).strokes[0].points[0].position)
        aside = self.random.choice((0, 4))
        add_strokes(sketch, [[start + (aside, 0, 0), start + (aside, self.random.random(), 1)]])

    def draw_and_undo(self):
        """Draw Mode has undo steps of its own kind."""
        bpy.context.view_layer.objects.active = self.sketch()
        bpy.ops.object.mode_set(mode="PAINT_GREASE_PENCIL")
        bpy.ops.ed.undo_push()
        set_live(True)
        for height in (1.5, 2, 2.5):
            start = np.array(drawing_of(bpy.context.object).strokes[0].points[0].position)
            add_strokes(bpy.context.object, [[start, start - (0, 0, height)]])
            bpy.ops.ed.undo_push()
            settle()
        for step in self.random.choice(([], ["undo"], ["undo", "undo", "redo"])):
            getattr(bpy.ops.ed, step)()
            settle()
        bpy.ops.object.mode_set(mode="OBJECT")
        self.history.clear()

    def erase(self):
        sketch = self.sketch()
        if (count := len(drawing_of(sketch).strokes)) > 1:
            drawing_of(sketch).remove_strokes(indices=[count - 1])
            sketch.data.update_tag()

    def generate(self):
        self.sketch()
        generate(variation=self.random.randrange(2))

    def generate_parts(self):
        self.sketch()
        bpy.ops.vrsketch.generate_parts()

    def live(self):
        self.sketch()
        set_live(not bpy.context.window_manager.vrsketch_live)

    def sculpt(self):
        if obj := self.pick(obj for obj in results() if self.work.get(obj.name) is None):
            self.random.choice(edits.OF_THE_MESH)(obj)
            self.work[obj.name] = local_vertices(obj)

    def touch(self):
        if obj := self.pick(obj for obj in results() + parts() if obj.name not in self.work):
            self.random.choice(edits.OF_THE_OBJECT)(obj)
            self.work[obj.name] = None

    def duplicate(self):
        if obj := self.pick(results() + parts()):
            select(*([obj.parent, *obj.parent.children] if obj.vrsketch_part.key else [obj]))
            bpy.ops.object.duplicate(linked=self.random.random() < 0.5)
            copies = bpy.context.selected_objects
            for copy in (copy for copy in copies if copy.parent not in copies):
                copy.location.z += 2 + self.random.random()
            self.work |= {copy.name: local_vertices(copy) if copy.vrsketch.version else None for copy in copies}

    def slide(self):
        if obj := self.pick(parts()):
            others = {part: world_vertices(part) for part in parts() if part.parent != obj.parent}
            obj.vrsketch_part.width *= 1.2
            bpy.context.view_layer.update()
            assert all(np.array_equal(world_vertices(part), before) for part, before in others.items())
            self.work.setdefault(obj.name, None)

    def reopen(self):
        bpy.ops.wm.save_as_mainfile(filepath=self.file)
        bpy.ops.wm.open_mainfile(filepath=self.file)
        self.history.clear()

    def step(self):
        deeds = [
            "new_sketch",
            "erase",
            "generate_parts",
            "live",
            "duplicate",
            "slide",
            "reopen",
            "undo",
            "draw_and_undo",
        ]
        name = self.random.choice(deeds + 2 * ["draw", "generate", "sculpt", "touch"])
        print(name)
        if name != "undo":
            getattr(self, name)()
            bpy.ops.ed.undo_push()
            self.history.append(dict(self.work))
        elif len(self.history) > 1:
            bpy.ops.ed.undo()
            self.history.pop()
            self.work = dict(self.history[-1])
        settle()

    def check(self):
        for name, vertices in self.work.items():
            obj = bpy.context.scene.objects[name]
            if vertices is not None and obj.vrsketch_edits.is_locked:
                # A stroke on a sculpted result edits it, which changes only the place where it is drawn.
                assert np.isin(vertices, local_vertices(obj)).mean() > 0.9, name
            else:
                assert vertices is None or np.array_equal(local_vertices(obj), vertices), name
        is_replaceable = module("scene.results").is_replaceable
        strays = [obj for obj in results() if obj.name not in self.work and not is_replaceable(bpy.context, obj)]
        # A linked duplicate makes its original's mesh the user's too.
        assert all(obj.data.users > 1 for obj in strays), "nothing is taken for the user's that is not"


def local_vertices(obj):
    vertices = np.empty(3 * len(obj.data.vertices), np.float32)
    obj.data.vertices.foreach_get("co", vertices)
    return vertices


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_loses_nothing(seed, tmp_path):
    artist = Artist(seed, tmp_path)
    artist.generate()
    for _ in range(40):
        artist.step()
        artist.check()
    assert artist.work
