"""Sets of trajectories, and what their coordinates and times mean."""
