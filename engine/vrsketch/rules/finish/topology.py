"""The faces that the options ask for."""

from ...geometry.mesh import Mesh
from ...options import Options
from .budget import reduced
from .quads import quadded
from .skin import Skin


def remeshed(mesh: Mesh, options: Options) -> Mesh:
    if options.quads:
        return quadded(Skin.of(mesh, options.mirror_axis), options.faces).mesh()
    return mesh if options.faces is None else reduced(Skin.of(mesh, options.mirror_axis), options.faces).mesh()
