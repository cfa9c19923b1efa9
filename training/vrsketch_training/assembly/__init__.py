"""Training and measuring the model that writes part programs."""
