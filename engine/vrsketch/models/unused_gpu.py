"""Why an NVIDIA GPU that the machine has is not used, and what would change that."""

import os
import subprocess
import warnings
from functools import cache
from typing import NamedTuple

import torch

# The oldest driver for each major release of CUDA.
OLDEST_DRIVERS = {12: 525, 13: 580}
# CUDA 13 dropped the cards before this compute capability: GTX 9xx and 10xx.
OLDEST_CARD_OF_13 = (7, 5)
# A driver that is broken can leave nvidia-smi hanging.
ANSWER_SECONDS = 5


class Card(NamedTuple):
    name: str
    driver: str


@cache
def nvidia_card() -> Card | None:
    """The first card, as its driver reports it. PyTorch sees only cards that it can use."""
    try:
        answer = subprocess.run(
            ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=ANSWER_SECONDS,
            check=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.SubprocessError):
        return None
    name, _, driver = answer.stdout.partition("\n")[0].strip().rpartition(", ")
    return Card(name, driver) if name and driver.partition(".")[0].isdecimal() else None


def why_unused() -> str | None:
    """For when the CPU was chosen, or the GPU failed. None if there is no card, or nothing is wrong with the set-up."""
    card, cuda = nvidia_card(), torch.version.cuda
    if not card or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    cause = _cause(card, cuda) if cuda else "this PyTorch is for the CPU only. Install a CUDA zip or a CUDA PyTorch"
    return cause and f"The {card.name} is not used: {cause}, or choose the device CPU to hide this notice"


def _cause(card: Card, cuda: str) -> str | None:
    oldest = OLDEST_DRIVERS.get(int(cuda.partition(".")[0]), 0)
    if int(card.driver.partition(".")[0]) < oldest:
        return f"CUDA {cuda} needs driver {oldest} or later, and this is {card.driver}. Update the driver"
    if not torch.cuda.is_available():
        return "its driver does not answer PyTorch. Restart the computer"
    # PyTorch warns of the same, at length.
    with warnings.catch_warnings(action="ignore"):
        try:
            capability = torch.cuda.get_device_capability()
        except RuntimeError:
            return None
    built = [divmod(int(name[3:].rstrip("af")), 10) for name in torch.cuda.get_arch_list() if name.startswith("sm_")]
    if any(major == capability[0] and minor <= capability[1] for major, minor in built):
        return None
    age, other = ("old", "12.6") if capability < OLDEST_CARD_OF_13 else ("new", "13")
    return f"it is too {age} for CUDA {cuda}. Install a zip or a PyTorch for CUDA {other}"
