"""The model that the authors of "Order Matters" released. Attribute names follow the keys of their checkpoint."""
