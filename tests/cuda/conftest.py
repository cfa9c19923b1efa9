"""These tests need only PyTorch and what the worker needs, so that they run on a bare GPU machine."""

import pytest
import torch


@pytest.fixture(scope="session")
def gpu():
    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return "cuda"
