"""A CSV file with a row for each track and frame."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit._common.types import Indices, Values
from trajkit.io.cells import all_match, as_text, is_number, to_floats, without_blanks
from trajkit.io.limits import CELL_BYTES, check_read_size
from trajkit.io.motion.file import TrackFile
from trajkit.io.motion.flags import ambiguous_flag, is_ambiguous_flag, is_flag, seen_by
from trajkit.io.spreadsheet import unguard
from trajkit.io.tables.columns import UserColumns, among, find_column
from trajkit.io.tables.csv import csv_table
from trajkit.io.tables.csv_layout import find_layout
from trajkit.io.tables.header import of_positions
from trajkit.io.tables.table import Use
from trajkit.motion.tracks import as_labels, mask_placeholders


def _spellings(*nouns: str) -> set[str]:
    return {noun + ending for noun in nouns for ending in ("", "id", "no", "nr", "num", "number", "index", "idx")}


_TRACK = (_spellings("track", "trajectory"), _spellings("point", "feature", "particle"), {"id"})
_FRAME = (_spellings("frame"), {"t", "time"})
_LABEL = _spellings("label", "motion")
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
# A scene is a full array of tracks by frames. Above this many points, which take 160 MB, the file must fill 1% of it.
_ANY_FILL, _MIN_FILL = 10_000_000, 0.01
# A step may be off by this share of a frame, and by this share of itself, as times in whole milliseconds are.
_JITTER, _DRIFT = 0.25, 0.03


def read_table(path: Path, wanted: UserColumns, encoding: str) -> TrackFile:
    layout = find_layout(path, of_positions(wanted), encoding)
    header = layout.header
    x, y = _required(header, "x", wanted.x, ({"x"},)), _required(header, "y", wanted.y, ({"y"},))
    track, frame = _required(header, "track", wanted.id, _TRACK), _required(header, "frame", wanted.time, _FRAME)
    labels = among(header, _LABEL)
    others = [column for column in range(len(header)) if column not in (track, frame, x, y)]
    flags = [column for column in others if is_flag(header[column])]
    unclear = [column for column in others if not flags and is_ambiguous_flag(header[column])]
    if len({track, frame, x, y}) < 4:
        raise ValueError("the track, the frame, x and y must be four different columns")
    uses: dict[int, Use] = dict.fromkeys([frame, x, y], "numbers")
    uses |= dict.fromkeys([track, *labels, *flags, *unclear], "text")
    cells = csv_table(path, layout, encoding).load(uses)
    cells = {i: column if is_number(column) else as_text(column) for i, column in cells.items()}
    filled = np.any([np.asarray(_is_filled(cells[i])) for i in (track, frame, x, y)], axis=0)
    if not filled.all():
        cells = {i: column.filter(filled) for i, column in cells.items()}
    if not filled.any():
        raise ValueError("there are no rows below the header")

    def numbers(column: int) -> Values:
        given = cells[column]
        return to_floats(given if is_number(given) else without_blanks(given), header[column], layout.separator)

    points = np.column_stack([numbers(x), numbers(y)])
    for column in unclear:
        values = _truths(cells[column])
        if all_match(values, r"^[01]?([.,]0+)?$") and len(values.unique()) > 1:
            raise ambiguous_flag(header[column])
    for column in flags:
        values = to_floats(without_blanks(_truths(cells[column])), header[column], layout.separator)
        points[~seen_by(header[column], values)] = np.nan
    ids, rows = _tracks(cells[track], header[track])
    frames, places = _frames(numbers(frame), header[frame], len(ids))
    tracks = mask_placeholders(_spread(points, rows, places, ids, frames))
    try:
        if len(labels) != 1:
            raise ValueError(f'it needs one column "label" or "motion", and has {len(labels)}')
        return TrackFile(tracks, ids, frames, _labels(cells[labels[0]], header[labels[0]], rows, ids), "")
    except ValueError as error:
        return TrackFile(tracks, ids, frames, None, str(error))


def _required(header: list[str], option: str, name: str | None, usual: tuple[set[str], ...]) -> int:
    column = find_column(header, option, name, usual)
    if column is None:
        raise ValueError(f'no column is called "{option}"; choose one of {", ".join(header)} with the option {option}')
    return column


def _is_filled(cells: pa.Array) -> pa.Array:
    return cells.is_valid() if is_number(cells) else pc.not_equal(cells, "")


def _truths(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_lower(cells)
    for word, digit in _TRUTHS.items():
        cells = pc.replace_substring(cells, word, digit)
    return cells


def _whole_numbers(cells: pa.Array) -> Indices | None:
    """If all are whole, however they are spelled: 7, 7.0 or 7.000e+00."""
    if all_match(cells, r"^-?\d{1,18}$"):
        return np.asarray(cells.cast(pa.int64()))
    if all_match(cells, r"^-?\d+(\.\d*(e[-+]\d+)?)?$"):
        values = np.asarray(cells.cast(pa.float64()))
        if _are_whole(values).all():
            return values.astype(np.int64)
    return None


def _are_whole(values: Values) -> NDArray[np.bool_]:
    return np.asarray((np.abs(values) < 2**53) & (values == np.rint(values)))


def _tracks(cells: pa.Array, name: str) -> tuple[list[str], Indices]:
    """The ids, and the place of each row's. Whole numbers go in numerical order, and text as it first appears."""
    if blank := pc.sum(pc.equal(cells, "")).as_py():
        raise ValueError(f'column "{name}" is blank in {blank:,} of the rows')
    encoded = cells.dictionary_encode()
    texts, places = encoded.dictionary, np.asarray(encoded.indices, dtype=np.int64)
    if (numbers := _whole_numbers(texts)) is not None:
        _, first, order = np.unique(numbers, return_index=True, return_inverse=True)
        texts, places = texts.take(first), order[places]
    return [unguard(text) for text in texts.to_pylist()], places


def _frames(numbers: Values, name: str, tracks: int) -> tuple[list[int], Indices]:
    """The numbers of the scene's frames, and the place of each row's.

    Places are evenly spaced in time, as far apart as the numbers allow, so every fifth frame leaves no gaps.
    """
    if (odd := numbers[~_are_whole(numbers)]).size:
        found = "is blank in a row" if np.isnan(odd[0]) else f"has {odd[0]}"
        raise ValueError(f'column "{name}" must hold frame numbers, which are whole, but it {found}')
    present, which = np.unique(numbers, return_inverse=True)
    steps = np.diff(present)
    places = np.concatenate([[0], np.rint(steps / _frame_step(steps)).cumsum()])
    if tracks * (places[-1] + 1) > max(_ANY_FILL, len(numbers) / _MIN_FILL):
        raise ValueError(
            f"its {len(numbers):,} rows fill under {_MIN_FILL:.0%} of {tracks:,} tracks by the frames "
            f"{present[0]:.0f} to {present[-1]:.0f}; check the frame numbers, or cut the video into short scenes"
        )
    check_read_size(tracks * (places[-1] + 1) * 2 * CELL_BYTES)
    frames = np.rint(np.interp(np.arange(places[-1] + 1), places, present)).astype(np.int64)
    return frames.tolist(), places.astype(np.int64)[which]


def _frame_step(steps: Values) -> float:
    """The shortest step if all are about multiples of it. Otherwise half of it, which places each as closely."""
    if not steps.size:
        return 1
    shortest = float(steps[steps < (1 + _JITTER) * steps.min()].mean())
    multiples = steps / shortest
    return shortest if np.allclose(multiples, np.rint(multiples), _DRIFT, _JITTER) else max(shortest / 2, 1)


def _spread(points: Values, rows: Indices, places: Indices, ids: list[str], frames: list[int]) -> Values:
    # As one complex number, a point is moved several times faster than as a row.
    placed, cells = ~(np.isnan(points[:, 0]) & np.isnan(points[:, 1])), rows * len(frames) + places
    given, cells = points.view(np.complex128)[:, 0][placed], cells[placed]
    tracks = np.full(len(ids) * len(frames), complex(np.nan, np.nan))
    tracks[cells] = given
    other = np.flatnonzero(tracks[cells] != given)
    kept, lost = (values.view(np.float64).reshape(-1, 2) for values in (tracks[cells[other]], given[other]))
    if not (agree := np.isclose(kept, lost, rtol=0, atol=0, equal_nan=True).all(axis=1)).all():
        row, place = divmod(cells[other[np.argmin(agree)]], len(frames))
        raise ValueError(f'track "{ids[row]}" has two positions in frame {frames[place]}')
    return tracks.view(np.float64).reshape(len(ids), len(frames), 2)


def _labels(cells: pa.Array, name: str, rows: Indices, ids: list[str]) -> Indices:
    """One row of a track may give its label. A track with none is an outlier."""
    cells = without_blanks(cells)
    given, rows = cells.drop_null(), rows[np.asarray(cells.is_valid())]
    if not len(given):
        raise ValueError(f'column "{name}" is blank')
    whole = _whole_numbers(given)
    values = np.asarray(given, dtype=str) if whole is None else whole
    numbers = as_labels(values, len(values))
    labels = np.full(len(ids), -1, dtype=np.int64)
    labels[rows] = numbers
    if (mixed := labels[rows] != numbers).any():
        raise ValueError(f'track "{ids[rows[mixed][0]]}" has more than one value in column "{name}"')
    return as_labels(labels, len(labels))
