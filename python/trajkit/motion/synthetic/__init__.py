"""Synthetic scenes with known motions. Their ranges were set by eye, beside the `tune` scenes of the public sets."""
