"""The stretches that trips share."""
