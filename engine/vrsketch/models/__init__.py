"""The two networks and their samplers. A model turns a sketch into distance fields, and does nothing else."""
