"""Making a mesh crisp: find the planes and round surfaces that were meant, and lay the mesh on them."""
