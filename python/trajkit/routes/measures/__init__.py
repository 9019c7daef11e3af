"""Distances between routes, from one pair to matrices that are larger than memory."""
