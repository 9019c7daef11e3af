"""Renders clips: textured discs that slide and turn over a panning background, and a yard in which nothing moves."""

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


def yard(folder, frames, stride):
    """The camera moves by `stride` metres a frame and pans, past a low wall and posts that stand before a house."""
    folder.mkdir()
    skin, (rows, columns) = texture(3, 512).astype(np.float32), np.indices(SIZE[::-1])
    # Each is a plane across one axis, and the part of it that is solid.
    planes = [
        (1, 1.5, lambda x, y, z: True),
        (2, 30, lambda x, y, z: True),
        (0, 2, lambda x, y, z: y > 0.3),
        (2, 6, lambda x, y, z: (x % 2 < 0.6) & (y > -1.5)),
    ]
    for frame in range(frames):
        eye, turn = frame * np.array(stride), cv2.Rodrigues(np.array([0.02 * np.sin(frame / 5), 0.006 * frame, 0]))[0]
        rays = np.dstack([columns - SIZE[0] / 2, rows - SIZE[1] / 2, np.full(rows.shape, 300)]) @ turn.T + 1e-9
        image, nearest = np.zeros(rows.shape), np.full(rows.shape, np.inf)
        for axis, place, is_solid in planes:
            depth = (place - eye[axis]) / rays[..., axis]
            points = eye + depth[..., None] * rays
            hit = (depth > 0) & (depth < nearest) & is_solid(*points.transpose(2, 0, 1))
            spots = (np.delete(points, axis, 2) * 250 / max(place, 6) % 512).astype(np.float32)
            image[hit] = cv2.remap(skin, spots, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)[hit]
            nearest[hit] = depth[hit]
        cv2.imwrite(str(folder / f"{frame}.png"), image.astype(np.uint8))
    return folder


def frames_of(path):
    """As OpenCV decodes them."""
    capture = cv2.VideoCapture(str(path))
    images = []
    while (image := capture.read()[1]) is not None:
        images.append(image)
    return images


def as_pictures(path, folder, name="{}.png", crop=np.s_[:]):
    folder.mkdir(exist_ok=True)
    for number, image in enumerate(frames_of(path)):
        cv2.imwrite(str(folder / name.format(number)), image[crop])
    return folder
