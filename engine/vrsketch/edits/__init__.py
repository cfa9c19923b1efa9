"""Adding to a mesh, cutting it and remaking a part of it, while the rest stays as it is."""
