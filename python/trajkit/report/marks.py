"""Marks on a map that are laid out as it is drawn, so that they suit any size and zoom."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

from trajkit._common.units import amount
from trajkit.report.canvas import Line

INK = "#222222"
# In points: between the samples of a line, over which its corners are rounded, and from one arrow to the next.
_SPACING, _ROUNDING, _ARROW_GAP = 1.5, 6, 110
# In points, between a line and the points that it lies beside.
_GAP = 0.4
_MAX_SAMPLES = 4000
# Around a place, in order of preference.
_SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]
_HALO = [withStroke(linewidth=3, foreground="white")]


class FlowLine(Line2D):
    """A line with arrows, which lies on the right of its points. The line back along them so lies beside it."""

    def __init__(self, line: Line, colour: Any, width: float, phase: float) -> None:
        """`phase`, from 0 to 1, shifts the arrows along it."""
        super().__init__(*line.T, color=colour, linewidth=width)
        self._phase = phase

    def on_screen(self, point: float) -> tuple[Line, Line]:
        """Even samples of where it is drawn, in pixels, and its direction at each. A point has so many pixels."""
        line = self.get_transform().transform(self.get_xydata())
        along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
        at = np.linspace(0, along[-1], int(np.clip(along[-1] / (_SPACING * point), 2, _MAX_SAMPLES)))

        def smooth(places: Line) -> Line:
            reach = np.minimum(np.minimum(places, along[-1] - places).clip(0), _ROUNDING * point / 2)
            around = places + np.linspace(-1, 1, 5)[:, None] * reach
            return np.column_stack([np.interp(around, along, axis).mean(axis=0) for axis in line.T])

        ahead = smooth(at + _ROUNDING * point) - smooth(at - _ROUNDING * point)
        ahead /= np.hypot(*ahead.T).clip(1e-9)[:, None]
        return smooth(at) + _right_of(ahead) * (self.get_linewidth() / 2 + _GAP) * point, ahead

    def draw(self, renderer: RendererBase) -> None:
        point, width = pixels_a_point(renderer), self.get_linewidth()
        line, ahead = self.on_screen(point)
        for colour, size in (("white", width + 1), (self.get_color(), width)):
            _draw(self, renderer, Line2D(*line.T, color=colour, linewidth=size, solid_capstyle="round"))
        # A line that goes to and fro in its box would else be covered in arrows.
        count = max(round(min(len(line) * _SPACING, 1.5 * np.ptp(line, axis=0).sum() / point) / _ARROW_GAP), 1)
        dark = 0.55 * np.array(to_rgb(self.get_color()))
        size = (0.45 * width + 2.2) * point
        for i in ((np.arange(count) + 0.3 + 0.4 * self._phase) / count * len(line)).astype(int):
            corners = np.array([(1.2, 0), (-0.9, 0.9), (-0.4, 0), (-0.9, -0.9)]) @ [ahead[i], _right_of(ahead[i])]
            _draw(self, renderer, Polygon(line[i] + size * corners, facecolor=dark, edgecolor="white", linewidth=0.5))


class SideLines(LineCollection):
    """Plain lines that lie on the right of their points, as a `FlowLine` does."""

    def __init__(self, lines: Sequence[Line], **style: Any) -> None:
        super().__init__([], capstyle="round", transform=IdentityTransform(), **style)
        self._lines = lines

    def draw(self, renderer: RendererBase) -> None:
        shifts = (np.asarray(self.get_linewidth()) / 2 + _GAP) * pixels_a_point(renderer)
        shifted = []
        for line, shift in zip(map(_axes_of(self).transData.transform, self._lines), shifts, strict=False):
            ahead = np.gradient(line, axis=0)
            shifted.append(line + shift * _right_of(ahead) / np.hypot(*ahead.T).clip(1e-9)[:, None])
        self.set_segments(shifted)
        super().draw(renderer)


class LineLabels(Artist):
    """The number of each line in its colour, beside it where there is most room."""

    zorder = 6

    def __init__(self, lines: Sequence[FlowLine]) -> None:
        super().__init__()
        self._lines = lines
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        point = pixels_a_point(renderer)
        drawn = [line.on_screen(point) for line in self._lines]
        ink, taken = np.concatenate([samples[::2] for samples, _ in drawn]), np.full((1, 2), np.inf)
        for number, (line, (samples, ahead)) in enumerate(zip(self._lines, drawn, strict=True)):
            # The middle comes first, and wins a tie.
            at = (len(samples) * (0.5 + np.outer(np.arange(9), (1, -1)).ravel() / 20)).astype(int)
            spots = samples[at] + _right_of(ahead[at]) * (line.get_linewidth() / 2 + 9) * point
            to_ink, to_label = (_gaps(spots, to) / point for to in (ink, taken))
            spot = spots[np.argmax(to_ink.clip(max=8) + to_label.clip(max=18))]
            taken = np.vstack([taken, spot])
            text = _text(self, str(number), fontsize=10, fontweight="bold")
            text.set(position=tuple(spot), color=0.8 * np.array(to_rgb(line.get_color())))
            _draw(self, renderer, text)


class PlaceLabels(Artist):
    """Each label goes to that side of its place where it covers least."""

    zorder = 6

    def __init__(self, points: Line, labels: Sequence[str], lines: Sequence[FlowLine]) -> None:
        super().__init__()
        self._points, self.labels, self._lines = points, labels, lines
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        point, spots = pixels_a_point(renderer), self.get_transform().transform(self._points)
        ink = np.concatenate([line.on_screen(point)[0] for line in self._lines])
        frame = _axes_of(self).bbox
        taken = [np.append(spot - 4 * point, spot + 4 * point) for spot in spots]
        for place, (spot, label) in enumerate(zip(spots, self.labels, strict=True)):
            text = _text(self, label, fontsize=10, fontweight="bold")
            half = np.array(text.get_window_extent(renderer).size) / 2 + point
            middles = np.concatenate([spot + _SIDES * (half + gap * point) for gap in (4.5, 11)])
            low, high, boxes = (middles - half)[:, None], (middles + half)[:, None], np.array(taken)
            covered = (np.minimum(high, boxes[:, 2:]) - np.maximum(low, boxes[:, :2])).clip(0).prod(axis=2).sum(axis=1)
            crossed = ((ink > low - 2 * point) & (ink < high + 2 * point)).all(axis=2).sum(axis=1)
            outside = ((low < frame.min) | (high > frame.max)).any(axis=(1, 2))
            far = np.arange(len(middles)) >= len(_SIDES)
            # The eye gives a label to the place that is nearest to its box.
            gaps = np.linalg.norm(np.maximum(np.maximum(low - spots, spots - high), 0), axis=2)
            rivals = np.delete(gaps, place, axis=1).min(axis=1, initial=np.inf) < 1.5 * gaps[:, place]
            middle = middles[np.argmin(covered / point**2 + 0.5 * crossed + 12 * far + 500 * rivals + 1e4 * outside)]
            taken.append(np.append(middle - half, middle + half))
            text.set_position(tuple(middle))
            if frame.contains(*spot):
                _draw(self, renderer, text)


class ScaleBar(Artist):
    """A round length in the lower left corner. `unit_length` is that of one unit along the x axis."""

    zorder = 6

    def __init__(self, unit_length: float, unit: str | None) -> None:
        super().__init__()
        self._unit_length, self._unit = unit_length, unit
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        axes, point = _axes_of(self), pixels_a_point(renderer)
        across = abs(axes.viewLim.width) * self._unit_length
        power = 10 ** math.floor(math.log10(across / 6))
        length = max(power * factor for factor in (1, 2, 5) if factor == 1 or power * factor <= across / 6)
        (left, bottom), size = np.array(axes.bbox.min) + 12 * point, length / across * axes.bbox.width
        ticks = bottom + point * np.array([4, 0, 0, 4])
        _draw(self, renderer, Line2D(left + size * np.array([0, 0, 1, 1]), ticks, color=INK, linewidth=1.2))
        text = _text(self, amount(length, self._unit), fontsize=9)
        text.set_position((left + size / 2, bottom + 8 * point))
        _draw(self, renderer, text)


def _gaps(spots: Line, others: Line) -> Line:
    """From each spot to the nearest of the others."""
    across, up = (spots[:, axis, None] - others[:, axis] for axis in (0, 1))
    return np.asarray(np.sqrt((across**2 + up**2).min(axis=1)))


def _right_of(ahead: Line) -> Line:
    return ahead[..., ::-1] * (1, -1)


def pixels_a_point(renderer: RendererBase) -> float:
    return float(np.asarray(renderer.points_to_pixels(1.0)))


def _axes_of(artist: Artist) -> Axes:
    assert isinstance(artist.axes, Axes)
    return artist.axes


def _text(owner: Artist, words: str, **style: Any) -> Text:
    text = Text(0, 0, words, color=INK, ha="center", va="center", parse_math=False, path_effects=_HALO, **style)
    text.set_figure(_axes_of(owner).figure)
    return text


def _draw(owner: Artist, renderer: RendererBase, part: Artist) -> None:
    """Its coordinates are pixels."""
    part.set(transform=IdentityTransform(), clip_box=_axes_of(owner).bbox)
    part.draw(renderer)
