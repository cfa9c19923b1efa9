"""What helps a mouse or a tablet to draw in 3D: the visible plane, guide lines, and depth from what is there."""
