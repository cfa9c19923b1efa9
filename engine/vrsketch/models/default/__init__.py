"""The shipped model: a sketch encoder, a denoiser of coarse distance fields, and a refiner."""
