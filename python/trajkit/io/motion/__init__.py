"""Files of point tracks from video."""
