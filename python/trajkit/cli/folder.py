"""A folder of tables, GIS layers and pictures, which is checked before the work and written at once after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import trajkit as tk
from trajkit._common.files import Writer, check_outputs, write_files
from trajkit.cli.output import check_output, clearing, endings_of


def require_folder(output: Path | None, formats: list[str] | None, tiles: str | None) -> None:
    if output is None and (formats or tiles):
        raise ValueError(f"{'--format' if formats else '--tiles'} is for the files; name a folder for them with -o")


@dataclass(frozen=True)
class Folder:
    tables: list[Path]  # with the layers
    others: list[Path]
    stale: list[Path]
    inputs: list[Path]

    @classmethod
    def checked(
        cls,
        path: Path,
        tables: Sequence[str],
        layers: Sequence[str],
        others: Sequence[str],
        formats: list[str] | None,
        inputs: list[Path],
    ) -> Self:
        """`tables` and `layers` are names without an ending."""
        from trajkit.io.results import check_replaceable, earlier_results
        from trajkit.io.write_found import GIS_ENDINGS
        from trajkit.io.write_routes import ENDINGS

        endings = endings_of(formats, ENDINGS)
        possible = [path / f"{name}{ending}" for ending in GIS_ENDINGS for name in layers]
        wanted = [*(path / f"{name}.csv" for name in tables), *(file for file in possible if file.suffix in endings)]
        stale = earlier_results(file for file in possible if file not in wanted)
        folder = cls(wanted, [path / name for name in others], stale, inputs)
        check_outputs([*folder.others, *stale], inputs)
        for file in wanted:
            check_output(file, inputs, *ENDINGS)
            check_replaceable(file)
        return folder

    def check_formats(self, trips: "tk.Trajectories") -> None:
        from trajkit.io.write_routes import check_format

        for path in self.tables:
            check_format(path.suffix, trips)

    def write(self, writers: dict[Path, Writer]) -> list[Path]:
        """What an earlier run left of the files that have no writer is removed."""
        with clearing([*self.stale, *(path for path in self.others if path not in writers)], self.inputs):
            write_files(writers)
        return list(writers)
