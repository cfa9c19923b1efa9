"""Fewer triangles, with the creases, the thin limbs and the topology of the dense mesh."""

from functools import partial

from ...geometry.arrays import Array
from .clusters import Clusters
from .collapses import collapse_cheapest, without_crossings
from .refit import refitted
from .skin import Skin

# The share of the edges that a step may choose from: many while the budget is far, and only the best near it.
BOLD_SHARE = 0.6
CAREFUL_SHARE = 0.2
# Careful steps start at this many times the budget.
CAREFUL_FROM = 2.5
# On flat faces all errors are zero. This much of an edge's length counts as error, so that short ones go first.
EVENNESS = 1e-3


def reduced(skin: Skin, faces: int) -> Skin:
    """At most this many triangles, unless that would cost a part: then as few as keep them all."""
    if skin.face_count <= faces:
        return skin
    return refitted(without_crossings(Clusters.of(skin), partial(_step, faces=faces)).skin, skin)


def _step(clusters: Clusters, watched: Array, faces: int) -> Clusters | None:
    skin = clusters.skin
    if skin.face_count <= faces:
        return None
    share = CAREFUL_SHARE if skin.face_count < CAREFUL_FROM * faces else BOLD_SHARE
    # A collapse takes two faces, and two more from a mirror image.
    most = -((faces - skin.face_count) // (2 if skin.axis is None else 4))
    return collapse_cheapest(clusters, watched, clusters.edges(), share, EVENNESS, most)
