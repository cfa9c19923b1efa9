"""Why the engine does not start on a machine, and what cures it. This needs only the standard library."""

import gc
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from .errors import VRSketchError

# The module and the package of each library without which no shape can be made.
LIBRARIES = {
    "numpy": "numpy",
    "safetensors": "safetensors",
    "scipy": "scipy",
    "skimage": "scikit-image",
    "torch": "torch",
}
# The first release that can say whether a CPU has bfloat16.
OLDEST_TORCH = "2.11"
# PyTorch's wheels are built for this release.
OLDEST_MACOS = 14
REINSTALL = "Install VRSketch again, and check that no virus scanner removes its files"
VISUAL_CPP = (
    "PyTorch needs Microsoft's Visual C++ runtime, 14.40 or later. "
    "Install it from https://aka.ms/vc14/vc_redist.x64.exe, then try again"
)
LOW_MEMORY = "There is too little free memory. Close other programs, or enlarge the paging file or swap"
OLD_PROCESSOR = "This processor or virtual machine lacks instructions that the libraries need. Use another computer"
# What the system's loader says, and the cure. Windows translates its words, but not its numbers.
_LOADER_ERRORS = {
    r"WinError (1455|8)\]|MemoryError|Cannot allocate memory": LOW_MEMORY,
    r"WinError (225|1260|4551)\]": "Windows' virus scanner or app control blocks PyTorch. Allow VRSketch's folder",
    r"WinError 206\]": "A path is too long for Windows. Enable long paths, or install VRSketch in a shorter folder",
    r"WinError (126|127|1114)\]|DLL load failed": VISUAL_CPP,
    r"WinError 193\]|incompatible architecture|wrong ELF class": "It is for another kind of processor. "
    "Install the zip or the packages for this system",
    r"GLIBC(XX)?_[\d.]+' not found": "This Linux is too old: PyTorch needs glibc 2.28. Upgrade the system",
    r"failed to map segment": "Its folder allows no programs to run, or memory is limited. Install it on another disk",
    r"disallowed by system policy": "macOS has quarantined its files. Run xattr -cr on VRSketch's folder",
    r"baseline optimizations": OLD_PROCESSOR,
}
# Exit statuses: signals on Linux and macOS, and Windows' own codes.
_ILLEGAL_INSTRUCTION, _KILLED, _OUT_OF_MEMORY = (-4, 0xC000001D), -9, (0xC0000017, 0xC000012D)
_BAD_LIBRARY = (0xC0000005, 0xC0000135, 0xC0000139, 0xC0000142)


def system_problem() -> str | None:
    """Why no PyTorch can run here, whatever is installed."""
    if sys.platform != "darwin":
        return None
    if platform.machine() == "x86_64":
        return "PyTorch no longer exists for Intel Macs. VRSketch needs Apple silicon, and a Blender or Python for it"
    release = platform.mac_ver()[0]
    if int(release.partition(".")[0] or OLDEST_MACOS) < OLDEST_MACOS:
        return f"PyTorch needs macOS {OLDEST_MACOS} or later, and this is {release}. Upgrade macOS"
    return None


def import_problem(error: BaseException, cure: str | None = None) -> str:
    """The cause and the cure of a failed import. `cure` says how to get a library, if pip is not the way."""
    if problem := system_problem():
        return problem
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        absent = [module for module in LIBRARIES if module != error.name and not find_spec(module)]
        packages = sorted(LIBRARIES.get(module, module) for module in (error.name, *absent))
        return f"{sys.executable} lacks {', '.join(packages)}. {cure or 'Run pip install ' + ' '.join(packages)}"
    # NumPy and SciPy wrap the loader's words in pages of advice.
    first = error.__cause__ or error
    said = f"{type(first).__name__}: {first}"
    advice = next((advice for words, advice in _LOADER_ERRORS.items() if re.search(words, said)), cure or REINSTALL)
    return f"A library does not load. {advice} ({' '.join(said.split())[:200]})"


def exit_problem(status: int, last_words: str, has_started: bool) -> str:
    """The cause and the cure when the engine's process has ended unasked."""
    if status in _ILLEGAL_INSTRUCTION:
        cure = OLD_PROCESSOR
    elif status == _KILLED or status in _OUT_OF_MEMORY or "MemoryError" in last_words:
        cure = "It was ended, most likely for lack of memory. Close other programs and try again"
    elif has_started:
        cure = "Try again, and it will restart"
    elif status in _BAD_LIBRARY:
        cure = VISUAL_CPP
    else:
        cure = system_problem() or "It cannot start. In VRSketch's preferences, check Python, or set Device to CPU"
    return f"The engine stopped ({last_words or f'exit status {status}'}). {cure}"


@contextmanager
def importing_libraries(cure: str | None = None) -> Iterator[None]:
    """Imports PyTorch before the body's own imports, and words any failure for the user."""
    # Imports leave almost no garbage, and looking for it takes a fifth of their time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        import torch

        if torch.__version__ < OLDEST_TORCH:
            problem = f"{sys.executable} has PyTorch {torch.__version__}, not {OLDEST_TORCH} or later"
            raise VRSketchError(system_problem() or f"{problem}. {cure or 'Run pip install --upgrade torch'}")
        yield
    except VRSketchError:
        raise
    except Exception as error:  # a half-installed library raises whatever its remains lead to
        raise VRSketchError(import_problem(error, cure)) from error
    finally:
        if was_collecting:
            gc.enable()
