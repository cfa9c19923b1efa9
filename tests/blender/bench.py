"""Times the installed extension. Run it with a Python that has bpy: bench.py ZIP [WORKER_PYTHON] [SKETCH...]"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

PACKAGE = "bl_ext.user_default.vrsketch"


def milliseconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return 1000 * (clock() - start)


def live_update(bpy, live):
    """The main thread's ticks for reading the strokes, sending them and showing the draft, and the wait for it."""
    bpy.context.object.location.x += 0.01
    bpy.context.view_layer.update()
    start, ticks = time.perf_counter(), [milliseconds(lambda: live.tick(bpy.context), time.thread_time)]
    while live.state.pending:
        time.sleep(live.TICK_SECONDS)
        ticks.append(milliseconds(lambda: live.tick(bpy.context), time.thread_time))
    return sum(ticks), max(ticks), 1000 * (time.perf_counter() - start)


def main(archive, python="", *sketches):
    import bpy

    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    for name in [name for name in sys.modules if name.startswith((PACKAGE, "vrsketch"))]:
        del sys.modules[name]
    print(f"enable: {milliseconds(lambda: __import__('addon_utils').enable(PACKAGE, default_set=True)):.0f} ms")
    bpy.context.preferences.addons[PACKAGE].preferences.python = python
    addon, generate = sys.modules[PACKAGE], bpy.ops.vrsketch.generate_shape

    bpy.ops.vrsketch.add_example(example="chair")
    for start in ("first mesh after installing", "first mesh from cold"):
        addon.backend.stop()
        print(f"{start}: {milliseconds(generate):.0f} ms")
    for path in sketches or [Path(addon.__file__).parent / "examples/chair.curves"]:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.vrsketch.import_sketch(filepath=str(path))
        warm = median(milliseconds(generate) for _ in range(7))
        ours = median(milliseconds(generate, time.thread_time) for _ in range(3))
        bpy.context.window_manager.vrsketch_live = True
        live, tick, wait = map(median, zip(*(live_update(bpy, addon.live) for _ in range(9)), strict=True))
        bpy.context.window_manager.vrsketch_live = False
        print(f"{Path(path).stem}: generate {warm:.0f} ms, of which main thread {ours:.0f}")
        print(f"  draft after {wait:.0f} ms, of which main thread {live:.1f}, and its longest tick {tick:.1f}")
    status = Path(f"/proc/{addon.backend.worker.process.pid}/status")
    if status.exists():
        print(
            "worker's peak memory:",
            next(line for line in status.read_text().splitlines() if "VmHWM" in line)[6:].strip(),
        )
    bpy.ops.preferences.addon_disable(module=PACKAGE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BLENDER_USER_RESOURCES"] = folder
        main(*sys.argv[1:])
