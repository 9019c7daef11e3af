"""A CSV file with a row for each track and frame."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit.io._cells import all_match, to_floats, without_blanks
from trajkit.io._columns import Wanted, find_column, find_position
from trajkit.io._csv import find_layout, load_columns
from trajkit.io._spreadsheet import unguard
from trajkit.io.motion._file import TrackFile
from trajkit.motion._tracks import as_labels


def _spellings(*nouns: str) -> set[str]:
    return {noun + ending for noun in nouns for ending in ("", "id", "no", "nr", "num", "number", "index", "idx")}


_TRACK = (_spellings("track", "trajectory"), _spellings("point", "feature", "particle"), {"id"})
_FRAME = (_spellings("frame"), {"t", "time"})
_LABEL = (_spellings("label", "motion"),)
_VISIBLE = ({"visible", "visibility", "isvisible", "seen"},)
_OCCLUDED = ({"occluded", "isoccluded", "hidden"},)
_TRUTHS = {"1": True, "1.0": True, "true": True, "yes": True, "0": False, "0.0": False, "false": False, "no": False}
# A scene is a full array of tracks by frames. Above this many points, which take 160 MB, the file must fill 1% of it.
_ANY_FILL, _LEAST_FILL = 10_000_000, 0.01


def read_table(path: Path, wanted: Wanted, encoding: str) -> TrackFile:
    layout = find_layout(path, wanted, encoding)
    header = layout.header
    x, y = find_position(header, wanted)
    track, frame = _required(header, "track", wanted.id, _TRACK), _required(header, "frame", wanted.time, _FRAME)
    label = find_column(header, "label", None, _LABEL)
    flags = {
        column: means_seen
        for usual, means_seen in ((_VISIBLE, True), (_OCCLUDED, False))
        if (column := find_column(header, "visibility", None, usual)) is not None
    }
    if len({track, frame, x, y}) < 4:
        raise ValueError("the track, the frame, x and y must be four different columns")
    cells = load_columns(path, layout, {track, frame, x, y, track if label is None else label, *flags}, encoding)
    filled = np.any([np.asarray(pc.not_equal(cells[i], "")) for i in (track, frame, x, y)], axis=0)
    cells = {i: column.filter(filled) for i, column in cells.items()}
    if not filled.any():
        raise ValueError("there are no rows below the header")

    def numbers(column: int) -> NDArray[np.float64]:
        return to_floats(without_blanks(cells[column]), header[column], layout.separator)

    points = np.column_stack([numbers(x), numbers(y)])
    for column, means_seen in flags.items():
        points[_truths(cells[column], header[column]) != means_seen] = np.nan
    ids, rows = _tracks(cells[track], header[track])
    frames, places = _frames(numbers(frame), header[frame])
    tracks = _spread(points, rows, places, ids, frames)
    try:
        if label is None:
            raise ValueError('it has no column "label" or "motion"')
        return TrackFile(tracks, ids, frames, _labels(cells[label], header[label], rows, ids), "")
    except ValueError as error:
        return TrackFile(tracks, ids, frames, None, str(error))


def _required(header: list[str], option: str, name: str | None, usual: tuple[set[str], ...]) -> int:
    column = find_column(header, option, name, usual)
    if column is None:
        raise ValueError(f'no column is called "{option}"; choose one of {", ".join(header)} with the option {option}')
    return column


def _truths(cells: pa.Array, name: str) -> NDArray[np.bool_]:
    encoded = pc.utf8_lower(cells).dictionary_encode()
    words = encoded.dictionary.to_pylist()
    if strange := [word for word in words if word not in _TRUTHS]:
        raise ValueError(f'column "{name}" must hold 1 and 0, or true and false, but it has "{strange[0]}"')
    return np.asarray(np.array([_TRUTHS[word] for word in words])[encoded.indices.to_numpy()])


def _tracks(cells: pa.Array, name: str) -> tuple[list[str], NDArray[np.int64]]:
    """The ids, and the place of each row's. Whole numbers go in numerical order, and text as it first appears."""
    if blank := pc.sum(pc.equal(cells, "")).as_py():
        raise ValueError(f'column "{name}" is blank in {blank:,} of the rows')
    encoded = cells.dictionary_encode()
    order = np.arange(len(encoded.dictionary))
    if all_match(encoded.dictionary, r"^-?\d{1,18}(\.0*)?$"):
        whole = pc.replace_substring_regex(encoded.dictionary, r"\.0*$", "").cast(pa.int64())
        order = np.argsort(whole.to_numpy(), kind="stable")
    return [unguard(text) for text in encoded.dictionary.take(order).to_pylist()], order.argsort()[encoded.indices]


def _frames(numbers: NDArray[np.float64], name: str) -> tuple[range, NDArray[np.int64]]:
    """The frames of the scene, and the place of each row's. A file of every fifth frame has no gaps between them."""
    if (odd := ~(np.abs(numbers) < 2**53) | (numbers != np.rint(numbers))).any():
        found = "is blank in a row" if np.isnan(numbers[odd][0]) else f"has {numbers[odd][0]}"
        raise ValueError(f'column "{name}" must hold frame numbers, which are whole, but it {found}')
    first, last = int(numbers.min()), int(numbers.max())
    offsets = numbers.astype(np.int64) - first
    stride = int(np.gcd.reduce(offsets)) or 1
    return range(first, last + 1, stride), offsets // stride


def _spread(
    points: NDArray[np.float64], rows: NDArray[np.int64], places: NDArray[np.int64], ids: list[str], frames: range
) -> NDArray[np.float64]:
    if len(ids) * len(frames) > max(_ANY_FILL, len(points) / _LEAST_FILL):
        raise ValueError(
            f"its {len(points):,} rows fill under {_LEAST_FILL:.0%} of {len(ids):,} tracks by the frames {frames[0]} "
            f"to {frames[-1]}; check the frame numbers, or cut the video into short scenes"
        )
    tracks = np.full((len(ids), len(frames), 2), np.nan)
    placed = ~np.isnan(points).all(axis=1)
    points, rows, places = points[placed], rows[placed], places[placed]
    tracks[rows, places] = points
    if not (agree := np.isclose(tracks[rows, places], points, rtol=0, atol=0, equal_nan=True).all(axis=1)).all():
        row = np.argmin(agree)
        raise ValueError(f'track "{ids[rows[row]]}" has two positions in frame {frames[places[row]]}')
    return tracks


def _labels(cells: pa.Array, name: str, rows: NDArray[np.int64], ids: list[str]) -> NDArray[np.int64]:
    """One row of a track may give its label. A track with none is an outlier."""
    cells = without_blanks(cells)
    given, rows = cells.drop_null(), rows[np.asarray(cells.is_valid())]
    if not len(given):
        raise ValueError(f'column "{name}" is blank')
    values = np.asarray(given.cast(pa.float64())) if all_match(given, r"^-?\d+(\.0*)?$") else np.asarray(given, str)
    numbers = as_labels(values, len(values))
    numbers[values == "-1"] = -1
    labels = np.full(len(ids), -1, dtype=np.int64)
    labels[rows] = numbers
    if (mixed := labels[rows] != numbers).any():
        raise ValueError(f'track "{ids[rows[mixed][0]]}" has more than one value in column "{name}"')
    return as_labels(labels, len(labels))
