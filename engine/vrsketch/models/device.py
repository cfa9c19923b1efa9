"""Choosing the device, and the precision that it really supports."""

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext

import torch

from ..errors import VRSketchError
from .unused_gpu import why_unused


def choose_device(name: str = "auto") -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, present in available.items() if present))
    kind, _, index = name.partition(":")
    if kind not in available or (index and not index.isdecimal()):
        raise VRSketchError(f"unknown device {name!r}: use auto, cpu, cuda, cuda:N or mps")
    if not available[kind] or (kind == "cuda" and int(index or 0) >= torch.cuda.device_count()):
        raise VRSketchError((kind == "cuda" and why_unused()) or f"this PyTorch finds no {name} device")
    return torch.device(name)


def choose_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_kernels = torch.backends.mkldnn.enabled and torch.backends.cpu.get_cpu_capability() == "AVX512"
        native = device.type == "cpu" and has_kernels and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def computing_in(precision: torch.dtype, device: torch.device) -> AbstractContextManager[object]:
    return nullcontext() if precision == torch.float32 else torch.autocast(device.type, precision)


def keep_freed_memory() -> None:
    """Stop glibc from returning each large tensor to the kernel, only to fault its pages in again.

    This affects the whole process, so only our own programs call it.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**30)
