"""From a mesh to boxes."""
