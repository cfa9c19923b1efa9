from click.testing import CliRunner
from manifold3d import Manifold

from vrsketch import write_mesh
from vrsketch.geometry.booleans import to_mesh
from vrsketch_training.cli import evaluate_edits


def test_edits_bring_a_part_back_and_leave_the_rest(tmp_path):
    legs = [Manifold.cube((0.2, 0.2, 1)).translate((x, y, -1)) for x in (0, 1.8) for y in (0, 1)]
    write_mesh(to_mesh(sum(legs, Manifold.cube((2, 1.2, 0.2)))), tmp_path / "table.ply")
    result = CliRunner().invoke(evaluate_edits, [str(tmp_path), "-o", str(tmp_path / "out")], catch_exceptions=False)
    rows = {line[:20].strip(): line[20:].split() for line in result.stdout.splitlines()}
    for mode in ("add", "reshape"):
        (_, before, *_), (_, after, _, moved, _) = (map(float, rows[name]) for name in (f"before {mode}", mode))
        assert after > max(before + 15, 80) and moved == 0
    assert "a horn" in rows and (tmp_path / "out/edits.png").exists()
