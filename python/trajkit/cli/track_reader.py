"""The options for reading a file of point tracks, which the motion commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np

import trajkit as tk
from trajkit.cli import options as opt
from trajkit.cli.output import Console
from trajkit.io.tables.columns import UserColumns

if TYPE_CHECKING:
    from trajkit.io.motion.file import TrackFile


@dataclass(frozen=True)
class TrackReader:
    track: Annotated[str | None, opt.reading("The column that names tracks.", "--track")] = None
    frame: Annotated[str | None, opt.reading("The column of frame numbers.", "--frame")] = None
    x: Annotated[str | None, opt.reading("The column of x.", "--x")] = None
    y: Annotated[str | None, opt.reading("The column of y.", "--y")] = None
    encoding: opt.Encoding = "utf-8"
    frames_first: Annotated[
        bool | None,
        opt.reading("The order of an array; told from its points if not given.", "--frames-first/--tracks-first"),
    ] = None

    def read(self, path: Path, console: Console) -> "TrackFile":
        from trajkit.io.motion.read import read_file

        wanted = UserColumns(self.track, self.x, self.y, self.frame)
        with console.showing_warnings():
            source = read_file(path, wanted, self.encoding, self.frames_first)
        count, frames, _ = source.tracks.shape
        unseen = np.isnan(source.tracks).any(axis=2).sum() / max(count * frames, 1)
        message = f"read {count:,} tracks over {frames:,} frames, {unseen:.0%} unseen"
        console.say(message, tracks=count, frames=frames, unseen=unseen)
        return source

    def scene(self, path: Path) -> "tk.motion.Scene":
        return tk.motion.read_scene(path, **asdict(self))
