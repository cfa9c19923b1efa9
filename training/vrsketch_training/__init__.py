"""Training for VRSketch: procedural shapes, data sets, the training loop and evaluation."""
