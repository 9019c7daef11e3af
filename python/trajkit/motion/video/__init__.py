"""From the frames of a video to tracks and their motions."""
