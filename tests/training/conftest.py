import pytest
import trimesh


@pytest.fixture(scope="session")
def data(command, tmp_path_factory):
    """A data set of three shapes, made from a folder `meshes` beside it."""
    root = tmp_path_factory.mktemp("data")
    shapes = {"boxes/a.stl": trimesh.creation.box((2, 1, 0.3)), "boxes/b.OBJ": trimesh.creation.box((1, 2, 0.5))}
    for name, model in {**shapes, "round/c.glb": trimesh.creation.cylinder(0.3, 2)}.items():
        (root / "meshes" / name).parent.mkdir(parents=True, exist_ok=True)
        model.export(root / "meshes" / name)
    command("dataset", root / "meshes", "-o", root / "data", "--sketches", 2)
    return root / "data"
