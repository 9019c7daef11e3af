"""Picks the reader by a file's ending."""

import re
from os import PathLike
from pathlib import Path

from trajkit._common.types import Values
from trajkit.io.errors import naming_errors
from trajkit.io.motion.brox import is_brox, read_brox
from trajkit.io.motion.file import TrackFile
from trajkit.io.motion.matlab import read_matlab
from trajkit.io.motion.numpy import read_numpy
from trajkit.io.motion.pictures import is_picture, is_sequence
from trajkit.io.motion.pytorch import HOW_TO_CONVERT, read_pytorch
from trajkit.io.motion.table import read_table
from trajkit.io.tables.columns import UserColumns
from trajkit.motion.tracks import Scene

_VIDEO_ENDING = re.compile(
    r"\.(mp4|m4v|mov|avi|mkv|webm|mpe?g|mts|m2ts|ts|wmv|flv|ogv|3gp|gif|mjpeg|h264|hevc|y4m|mxf|vob|asf|dv)"
)
# The endings of files that may hold labelled tracks.
WITH_LABELS = (".mat", ".npz", ".csv", ".tsv", ".dat")


def read(
    path: str | PathLike[str],
    *,
    track: str | None = None,
    frame: str | None = None,
    x: str | None = None,
    y: str | None = None,
    encoding: str = "utf-8",
    frames_first: bool | None = None,
) -> Values:
    """The tracks of a file: (P, F, 2) pixels, NaN where unseen.

    It reads CSV with a row for each track and frame, .npy, .npz and .pt, Brox's .dat, and the .mat files of Hopkins155
    and KT3DMoSeg. In a video or a folder of up to 300 frames it tracks points, which needs OpenCV and PyAV.

    Args:
        track, frame, x, y: Column names in a CSV file, where the usual ones do not settle it.
        encoding: Of a CSV file.
        frames_first: Whether the array in a NumPy or PyTorch file is (F, P, 2). None tells from how the points move.
    """
    return read_file(Path(path), UserColumns(track, x, y, frame), encoding, frames_first).tracks


def read_scene(
    path: str | PathLike[str],
    *,
    track: str | None = None,
    frame: str | None = None,
    x: str | None = None,
    y: str | None = None,
    encoding: str = "utf-8",
    frames_first: bool | None = None,
) -> Scene:
    """Like `read`, with the file's labels, numbered from 0. A file that has none is an error."""
    source = read_file(Path(path), UserColumns(track, x, y, frame), encoding, frames_first)
    if source.labels is None:
        raise ValueError(f"{path}: its tracks have no labels: {source.why_no_labels}")
    return Scene(source.tracks, source.labels)


def read_file(path: Path, wanted: UserColumns, encoding: str, frames_first: bool | None) -> TrackFile:
    if is_video(path):
        from trajkit.io.motion.video import read_video

        return read_video(path)
    ending = path.suffix.lower()
    with naming_errors(path):
        if ending == ".gz" and is_video(path.with_suffix("")):
            raise ValueError("it is a packed video; unpack it first, with gunzip")
        if is_picture(path):
            raise ValueError("it is one picture; give a video, a folder of its frames, or a file of tracks")
        if ending in (".pkl", ".pickle"):
            raise ValueError(f"it is a pickle, and loading one can run any code; {HOW_TO_CONVERT}")
        if ending == ".dat" and is_brox(path, encoding):
            return read_brox(path, encoding)
        if ending in (".pt", ".pth"):
            return read_pytorch(path, frames_first)
        if ending in (".npy", ".npz"):
            return read_numpy(path, frames_first)
        return read_matlab(path) if ending == ".mat" else read_table(path, wanted, encoding)


def is_video(path: Path) -> bool:
    return is_sequence(path) or bool(_VIDEO_ENDING.fullmatch(path.suffix.lower()))
