"""What users ask for with an option, and smoothing."""
