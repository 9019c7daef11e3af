"""Video on DAVIS: the scores of tracks and masks, the background in close-ups, the time for a frame, and memory."""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

import trajkit as tk
from route_sets import data_folder
from timing import best_times, print_row
from trajkit.io.motion.encoding import h264_writer
from trajkit.motion import Window

DAVIS = data_folder() / "video/davis"
CLIPS = sorted((DAVIS / "frames").iterdir())
CROPS = {"blackswan": np.s_[200:430, 150:550], "car-roundabout": np.s_[150:410, 190:710]}
PEAK = """
import sys, timing
from trajkit.cli import main
try:
    main()
finally:
    print(timing.peak_bytes(), file=sys.stderr)
"""


def images_of(folder: Path, flags: int = cv2.IMREAD_COLOR) -> list[np.ndarray]:
    return [cv2.imread(str(file), flags) for file in sorted(folder.iterdir())]


def truth_of(clip: str) -> np.ndarray:
    return np.array(images_of(DAVIS / "masks" / clip, cv2.IMREAD_GRAYSCALE)) > 0


def seen_points(tracks: np.ndarray, labels: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each seen point, its label and whether it is on the mask."""
    rows, frames = np.nonzero(~np.isnan(tracks[..., 0]))
    x, y = np.rint(tracks[rows, frames]).astype(int).clip(0, np.subtract(truth.shape[:0:-1], 1)).T
    return np.column_stack([labels[rows], truth[frames, y, x]])


def points_by_window(windows: Iterable[Window], truth: np.ndarray) -> list[np.ndarray]:
    return [seen_points(window.tracks, window.labels, truth[window.frames]) for window in windows]


def track_f(points: np.ndarray) -> float:
    found, true = points.T > 0
    return 200 * (found & true).sum() / (found.sum() + true.sum())


def mask_j(windows: Iterable[Window], truth: np.ndarray) -> float:
    found = np.concatenate([window.masks() > 0 for window in windows])
    both, either = (found & truth).sum(axis=(1, 2)), (found | truth).sum(axis=(1, 2))
    return np.where(either, both / np.maximum(either, 1), 1).mean()


def scores() -> None:
    print_row("clip", "track F", "as an array", "mask J", "motions in a window")
    rows = []
    for clip in CLIPS:
        windows, truth, tracks = list(tk.motion.segment_video(clip)), truth_of(clip.name), tk.motion.read(clip)
        as_video = np.concatenate(points_by_window(windows, truth))
        as_array = seen_points(tracks, tk.motion.segment(tracks).labels, truth)
        motions = np.mean([len(np.unique(window.labels[window.labels >= 0])) for window in windows])
        rows.append([track_f(as_video), track_f(as_array), mask_j(windows, truth), motions])
        print_row(clip.name, *map("{:.{}f}".format, rows[-1], (1, 1, 2, 1)))
    print_row("mean", *map("{:.{}f}".format, np.mean(rows, axis=0), (1, 1, 3, 1)))


def close_ups(folder: Path) -> None:
    print_row("crop", "track F", "in its worst window", "most of label 0 that is on the mask in a window")
    for clip, crop in CROPS.items():
        (folder / clip).mkdir()
        for number, image in enumerate(images_of(DAVIS / "frames" / clip)):
            cv2.imwrite(str(folder / clip / f"{number}.png"), image[crop])
        points = points_by_window(tk.motion.segment_video(folder / clip), truth_of(clip)[:, *crop])
        wrong = max(each[each[:, 0] == 0, 1].mean() for each in points)
        print_row(clip, f"{track_f(np.concatenate(points)):.1f}", f"{min(map(track_f, points)):.1f}", f"{wrong:.0%}")


def times(threads: int) -> None:
    """The flow is given grey frames in memory, while trajkit decodes them."""
    cv2.setNumThreads(threads)
    greys = [images_of(clip, cv2.IMREAD_GRAYSCALE) for clip in CLIPS]
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)

    def windows() -> Iterable[Window]:
        return itertools.chain.from_iterable(tk.motion.segment_video(clip, threads=threads) for clip in CLIPS)

    calls = {
        "DIS flow": lambda: [search.calc(*pair, None).size for clip in greys for pair in itertools.pairwise(clip)],
        "tracks and labels": lambda: [len(window.ids) for window in windows()],
        "with masks": lambda: [window.masks().size for window in windows()],
    }
    best = best_times(calls, rounds=1)
    frames = sum(map(len, greys))
    cells = (f"{name} {1e3 * time / frames:.1f} ms ({time / best['DIS flow']:.2f})" for name, time in best.items())
    print_row(f"threads: {threads}", *cells)


def memory(folder: Path) -> None:
    """Of the whole command, on one clip that is played back and forth."""
    images = images_of(DAVIS / "frames/car-roundabout")
    for frames in (300, 3000):
        with h264_writer(folder / "clip.mp4", images[0].shape[1::-1], Fraction(1), 24, threads=0) as write:
            for image in itertools.islice(itertools.cycle(images + images[-2:0:-1]), frames):
                write(image, None)
        arguments = ["motion", "segment", folder / "clip.mp4", "-o", folder / "out", "--masks"]
        done = subprocess.run(
            [sys.executable, "-c", PEAK, *arguments], cwd=Path(__file__).parent, capture_output=True, check=True
        )
        print_row(f"{frames:,} frames", f"{int(done.stderr) / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        scores()
        close_ups(Path(scratch))
        times(threads=1)
        times(threads=2)
        memory(Path(scratch))
    print("\nThe network was trained on synthetic scenes. The constants for video were tuned on these clips.")
