"""The paper's loss. Every choice is teacher-forced, and the interpreter is not in it."""

import torch
import torch.nn.functional as F
from torch import Tensor

from vrsketch.assembly.vae import lines as slots
from vrsketch.assembly.vae.encoder import Level, encode, where_written
from vrsketch.assembly.vae.network import Decoder, ProgramNetwork

# Of errors in sizes and places, which are far smaller than those of choices.
NUMBER_WEIGHT = 50.0
# Most cuboids are aligned, so those count less than the others.
ALIGNED_WEIGHT = 0.2
# Of the pull of codes towards the unit Gaussian. More would blur programs together.
DIVERGENCE_WEIGHT = 0.1


def program_loss(network: ProgramNetwork, levels: list[Level]) -> Tensor:
    """For each program, on average."""
    mean, log_variance = encode(network.encoder, levels)
    codes = mean + torch.randn_like(mean) * (log_variance / 2).exp()
    loss = DIVERGENCE_WEIGHT * (mean**2 + log_variance.exp() - 1 - log_variance).sum()
    loss = loss + _numbers(network.decoder.root_size(codes), levels[0].sizes)
    for depth, level in enumerate(levels):
        level_loss, codes = _level_loss(network.decoder, level, depth, codes)
        loss = loss + level_loss
    return loss / len(mean)


def _level_loss(decoder: Decoder, level: Level, depth: int, codes: Tensor) -> tuple[Tensor, Tensor]:
    """Also returns the codes of the next level's blocks."""
    steps = level.lines.shape[1] - 1
    setting = torch.cat([level.sizes, torch.eye(slots.LEVELS)[depth].expand(len(codes), -1)], 1)
    given = torch.cat([level.lines[:, :-1], setting[:, None].expand(-1, steps, -1)], -1)
    outputs = decoder.gru(where_written(decoder.embed, given), codes[None])[0]
    is_refined = torch.zeros(level.lines.shape[:2], dtype=torch.bool).index_put(level.hosts, torch.tensor(True))

    def lines_of(*commands: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Their block, whether each is refined, the GRU's output before each, and the lines."""
        block, step = level.lines[:, 1:, list(commands)].any(-1).nonzero().unbind(1)
        return block, is_refined[block, step + 1], outputs[block, step], level.lines[block, step + 1]

    _, _, output, line = lines_of(*range(1, len(slots.COMMANDS)))
    loss = _choices(decoder.command(output), line[:, slots.COMMAND])
    _, _, output, line = lines_of(slots.ATTACH, slots.SQUEEZE, slots.REFLECT, slots.TRANSLATE)
    logits = decoder.indices(torch.cat([output, line[:, slots.COMMAND]], 1))
    loss = loss + _choices(logits.view(-1, slots.SLOTS), line[:, slots.INDICES].reshape(-1, slots.SLOTS))

    _, _, output, line = lines_of(slots.ATTACH)
    points = decoder.attach(torch.cat([output, line[:, slots.INDICES][:, : 2 * slots.SLOTS]], 1))
    loss = loss + _coordinates(points, line[:, slots.POINTS])
    _, _, output, line = lines_of(slots.SQUEEZE)
    face, place = decoder.squeeze(torch.cat([output, line[:, slots.INDICES]], 1)).split(6, 1)
    loss = loss + _choices(face, line[:, slots.FACE]) + _coordinates(place, line[:, slots.PLACE])
    block, _, output, line = lines_of(slots.REFLECT, slots.TRANSLATE)
    axis, row = decoder.symmetry(
        torch.cat([output, line[:, slots.INDICES][:, : slots.SLOTS], level.sizes[block]], 1)
    ).split(3, 1)
    loss = (
        loss + _choices(axis, line[:, slots.AXIS]) + _numbers(row * line[:, slots.TRANSLATE, None], line[:, slots.ROW])
    )

    block, refined, output, line = lines_of(slots.CUBOID)
    with_size, with_code = (torch.cat([output, known[block]], 1) for known in (level.sizes, codes))
    loss = loss + _numbers(decoder.size(with_size), line[:, slots.SIZE])
    loss = loss + F.binary_cross_entropy_with_logits(
        decoder.aligned(with_size)[:, 0],
        line[:, slots.ALIGNED],
        pos_weight=torch.tensor(ALIGNED_WEIGHT),
        reduction="sum",
    )
    loss = loss + F.binary_cross_entropy_with_logits(
        decoder.is_leaf(with_code)[:, 0], (~refined).float(), reduction="sum"
    )
    return loss, decoder.child(with_code[refined])


def _choices(logits: Tensor, chosen: Tensor) -> Tensor:
    """A row in which nothing is chosen costs nothing."""
    return -(logits.log_softmax(1) * chosen).sum()


def _numbers(estimate: Tensor, truth: Tensor) -> Tensor:
    return NUMBER_WEIGHT * (estimate - truth).abs().sum()


def _coordinates(estimate: Tensor, truth: Tensor) -> Tensor:
    """Decoding clamps these to 0 and 1, so overshooting is no error. Parts then meet exactly at their faces."""
    beyond = ((truth <= 0) & (estimate < 0)) | ((truth >= 1) & (estimate > 1))
    return _numbers(torch.where(beyond, truth, estimate), truth)
