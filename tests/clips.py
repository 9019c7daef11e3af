"""Renders a clip of textured discs that slide and turn over a panning background."""

import cv2
import numpy as np

SIZE, RADIUS = (400, 300), 48


def texture(seed, side):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(side, side)), (0, 0), 2)
    return np.clip(128 + 50 * noise / noise.std(), 0, 255)


def centres(frame, pause=None):
    """With a pause, the first disc rests on the background for those frames."""
    time = frame if pause is None else frame - np.clip(frame - pause.start, 0, len(pause))
    first = np.array([100 + 35 * np.sin(time / 11), 105 + 35 * np.cos(time / 15)]) + pan(frame)
    return [
        (first, 0.6 * time),
        (np.array([295 + 30 * np.cos(frame / 9), 190 + 40 * np.sin(frame / 13)]), -0.4 * frame),
    ]


def pan(frame):
    return np.array([12 * np.sin(frame / 17), 6 * np.sin(frame / 7)])


def render(path, frames, pause=None, scale=1):
    size = tuple(scale * side for side in SIZE)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 24, size)

    def place(image, centre, degrees):
        middle = len(image) / 2
        matrix = cv2.getRotationMatrix2D((middle, middle), degrees, 1)
        matrix[:, 2] += centre - middle
        return cv2.warpAffine(image, matrix * scale, size, flags=cv2.INTER_CUBIC)

    background, skins = texture(0, 500), [texture(seed, 3 * RADIUS) for seed in (1, 2)]
    disc = (np.hypot(*(np.indices(skins[0].shape) - 1.5 * RADIUS)) < RADIUS) * 1.0
    for frame in range(frames):
        image = place(background, np.divide(SIZE, 2) + pan(frame), 0)
        for skin, pose in zip(skins, centres(frame, pause), strict=True):
            image += place(disc, *pose) * (place(skin, *pose) - image)
        writer.write(cv2.cvtColor(image.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR))
    writer.release()
    return path


def bodies_at(places, frames, pause=None, rim=8):
    """0 for the background, 1 and 2 for the discs, and -1 near a rim, where a patch sees both."""
    truth = np.zeros(len(places), int)
    for body in (0, 1):
        beyond = np.linalg.norm(places - [centres(frame, pause)[body][0] for frame in frames], axis=1) - RADIUS
        truth[beyond < rim] = -1
        truth[beyond < -rim] = body + 1
    return truth
