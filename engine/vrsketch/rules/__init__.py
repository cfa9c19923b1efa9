"""The hand-written steps around the network."""
