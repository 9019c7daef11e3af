"""Training in PyTorch. Nothing else in the package imports torch."""
