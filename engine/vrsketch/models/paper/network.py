"""The paper's three networks as one module, and the reader of the authors' checkpoint."""

import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from ...errors import VRSketchError
from ..tokens import Kind, TokenBatch
from .encoder import BertEncoder
from .unet import Context, UNet
from .vqvae import VQVAE, chain


@dataclass(frozen=True)
class PaperArchitecture:
    """The defaults are the release's."""

    token_width: int = 256
    token_depth: int = 6
    unet_width: int = 224
    vqvae_width: int = 64
    codes: int = 8192
    sketch_as: str = "sequence"


class PaperNetwork(nn.Module):
    def __init__(self, architecture: PaperArchitecture) -> None:
        super().__init__()
        self.architecture = sizes = architecture
        self.vqvae = VQVAE(sizes.vqvae_width, sizes.codes)
        self.cond_model = BertEncoder(sizes.token_width, sizes.token_depth, sizes.sketch_as == "sequence")
        self.df = chain(diffusion_net=UNet(sizes.unet_width, sizes.token_width))

    def encode(self, tokens: TokenBatch) -> Context:
        """All padding rows are alike, so the batch's common ones become one that weighs as much as they all did."""
        length = tokens.kind.shape[1]
        kept = min(int((tokens.kind != Kind.PAD).sum(1).max()) + 1, length)
        rows = self.cond_model(TokenBatch(*(column[:, :kept] for column in vars(tokens).values())))
        bias = torch.zeros(rows.shape[:2], device=rows.device)
        bias[:, -1] = math.log(length - kept + 1)
        return Context(rows, bias)

    def predict_noise(self, latent: Tensor, timestep: Tensor, context: Context) -> Tensor:
        return self.df[0](latent, timestep, context)


def read_checkpoint(path: Path) -> PaperNetwork:
    """`weights_only` lets the file hold tensors and plain values alone, so loading it runs none of its code."""
    try:
        stored = torch.load(path, "cpu", weights_only=True, mmap=True)
        groups = {group: dict(stored[group]) for group in ("vqvae", "cond_model", "df")}
        tensors = {
            f"{group}.{key.removeprefix('module.')}": value for group in groups for key, value in groups[group].items()
        }
    except Exception as error:  # a damaged pickle raises whatever its bytes happen to lead to
        raise VRSketchError(f"{path}: this is not the paper's checkpoint, or it is damaged or cut short") from error
    with torch.device("meta"):
        network = PaperNetwork(PaperArchitecture())
    wanted = network.state_dict()
    for name, like in wanted.items():
        if not isinstance(tensors.get(name), Tensor) or tensors[name].shape != like.shape:
            raise VRSketchError(
                f"{path}: this is not the paper's checkpoint: it lacks {name} of shape {list(like.shape)}"
            )
    # The release tolerates other keys in the sketch encoder only.
    if extra := [name for name in tensors if name not in wanted and not name.startswith("cond_model.")]:
        raise VRSketchError(f"{path}: this is not the paper's checkpoint: it also has {extra[0]}")
    network.load_state_dict({name: tensors[name].float() for name in wanted}, assign=True)
    return network.eval()
