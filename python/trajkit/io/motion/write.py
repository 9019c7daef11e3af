"""Tracks as a CSV file with a row for each point, as `motion.read` takes it."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from trajkit._common.types import Indices, Values
from trajkit.io.motion.file import TrackFile
from trajkit.io.spreadsheet import guard

_POINTS_AT_ONCE = 1 << 18


def write_filled(file: IO[bytes], source: TrackFile, filled: Values) -> None:
    """A point that is still unknown is blank."""
    is_new = ~_is_seen(source.tracks) & _is_seen(filled)
    labels = {} if source.labels is None else {"label": source.labels[:, None]}
    _write(file, source, filled, np.ones_like(is_new), labels | {"filled": is_new.view(np.int8)})


def write_background(file: IO[bytes], source: TrackFile, labels: Indices) -> None:
    """The seen points of the tracks with the label 0, in the columns of a video's tracks."""
    wanted = _is_seen(source.tracks) & (labels == 0)[:, None]
    _write(file, source, source.tracks, wanted, {"moves_with": labels[:, None]})


def _is_seen(tracks: Values) -> NDArray[np.bool_]:
    return np.asarray(~np.isnan(tracks[..., 0] + tracks[..., 1]))


def _write(
    file: IO[bytes], source: TrackFile, tracks: Values, wanted: NDArray[np.bool_], further: Mapping[str, NDArray[Any]]
) -> None:
    ids = pa.array(map(guard, source.ids), pa.string())
    needs_quotes = pc.any(pc.match_substring_regex(ids, r'[,"\r\n]')).as_py()
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none")
    columns = {"frame": np.asarray(source.frames), "x": tracks[..., 0], "y": tracks[..., 1], **further}
    file.write(f"{','.join(['track', *columns])}\n".encode())
    step = _POINTS_AT_ONCE // wanted.shape[1] + 1
    for first in range(0, len(wanted), step):
        rows, frames = np.nonzero(wanted[first : first + step])
        cells = (np.broadcast_to(values, wanted.shape)[first + rows, frames] for values in columns.values())
        arrays = [ids.take(first + rows), *(pa.array(values, from_pandas=True) for values in cells)]
        pyarrow.csv.write_csv(pa.table(arrays, ["track", *columns]), file, options)
