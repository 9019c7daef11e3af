"""Groups of routes that are alike."""
