"""A picture of a segmentation: the tracks by motion, and how well each fits its motion."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import NDArray

from trajkit.motion.segmentation import Segmentation
from trajkit.report.style import GREY, colour, thin

# More than this adds drawing time and nothing that can be seen.
_MAX_TRACKS = 3000
_MAX_FRAMES = 300
_MAX_NAMED = 12
# No tracker is more exact, in pixels.
_MIN_RESIDUAL = 0.01


def draw_motions(tracks: NDArray[np.float64], found: Segmentation, name: str) -> Figure:
    """As in an image, y points down. A dot marks where a track is last seen."""
    shown = _sample(found.labels)
    lines, labels = tracks[shown], found.labels[shown]
    seen = ~np.isnan(lines.sum(axis=2))
    ends = lines[np.arange(len(lines)), seen.shape[1] - 1 - seen[:, ::-1].argmax(axis=1)]
    width, height = np.ptp(lines[seen], axis=0)
    shape = float(np.clip(height / width, 0.15, 1.2)) if width else 1
    wide = shape < 0.42
    figure = Figure(figsize=(13, 2 + 22 * shape) if wide else (16, 1.5 + 7 * shape), layout="compressed")
    figure.suptitle(f"{name}: {len(tracks):,} tracks over {tracks.shape[1]:,} frames", parse_math=False)
    motions, fits = figure.subplots(*((2, 1) if wide else (1, 2)), sharex=True, sharey=True)

    paths = [line[visible][thin(visible.sum(), _MAX_FRAMES)] for line, visible in zip(lines, seen, strict=True)]
    colours = [colour(label) if label >= 0 else GREY for label in labels]
    motions.add_collection(LineCollection(paths, colors=colours, linewidths=0.7, alpha=0.6))
    motions.scatter(*ends.T, c=colours, s=7, linewidths=0, zorder=3)
    for label in range(min(found.n_motions, _MAX_NAMED)):
        motions.plot([], [], color=colour(label), label=f"motion {label} ({np.count_nonzero(found.labels == label):,})")
    if outlier_count := np.count_nonzero(found.labels < 0):
        motions.plot([], [], color=GREY, label=f"none ({outlier_count:,})")
    figure.legend(loc="outside lower center", ncols=6, frameon=False)
    motions.set_title("tracks by motion", fontsize=10)

    residuals = np.maximum(found.residuals[shown], _MIN_RESIDUAL)
    low = np.nanmin(residuals) if found.n_motions else _MIN_RESIDUAL
    scale = LogNorm(low, np.nanmax(residuals, initial=10 * low))
    fits.add_collection(LineCollection(paths, colors="#ececec", linewidths=0.5))
    dots = fits.scatter(*ends.T, c=residuals, s=16, linewidths=0, norm=scale, cmap="viridis_r", zorder=3)
    bar = figure.colorbar(
        dots, ax=[motions, fits], label="pixels", ticks=LogLocator(subs=(1, 2, 5)), format="%g", shrink=0.8
    )
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    fits.set_title("distance from the motion's subspace; dark tracks fit badly", fontsize=10)

    motions.autoscale_view()
    motions.invert_yaxis()
    for axes in (motions, fits):
        axes.set(aspect="equal", xlabel="x", ylabel="y")
    return figure


def _sample(labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """Some of every motion, with the small ones last, so that they lie on top."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return np.concatenate([group[thin(len(group), 1 + len(group) * _MAX_TRACKS // len(labels))] for group in groups])
