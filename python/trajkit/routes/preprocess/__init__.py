"""What is done to trajectories before they are compared."""
