"""The paper's hierarchical sequence VAE, which writes programs."""
