"""Matrices a tile at a time: for those that are larger than memory, or computed elsewhere."""
