import pytest
import torch

from vrsketch.models import convolution
from vrsketch.models.layers import Conv


@pytest.mark.parametrize("has_onednn", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_each_way_to_convolve_gives_pytorchs_result(seed, has_onednn, monkeypatch):
    torch.manual_seed(seed)
    *sides, inputs, outputs = torch.randint(3, 12, (5,)).tolist()
    layer, grid = Conv(inputs, outputs, padding=seed % 2), torch.randn(2, *sides, inputs + 1)[..., 1:]
    expected = layer(grid).detach()
    monkeypatch.setattr(convolution, "CACHED_CELLS", 150)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", has_onednn)
    with torch.inference_mode():
        torch.testing.assert_close(layer(grid), expected, atol=1e-5, rtol=1e-5)
