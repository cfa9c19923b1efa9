"""Strokes whose role says what they mean, made as exact solids with no model and no grid."""
