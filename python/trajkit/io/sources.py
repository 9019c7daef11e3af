"""Which files there are to read, and which reader each needs."""

import os
from collections.abc import Collection, Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from trajkit.io.endings import ending_of
from trajkit.io.errors import NoTrajectories
from trajkit.io.provenance import without_repeats
from trajkit.io.results import is_result

# The module under `formats` for each ending. A file with another ending is taken for delimited text.
_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    **dict.fromkeys([".parquet", ".geoparquet", ".pq"], "parquet"),
    **dict.fromkeys([".geojson", ".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".gpkg", ".shp"], "layers"),
    **dict.fromkeys([".kml", ".kmz"], "kml"),
    ".gpx": "gpx",
    ".tcx": "tcx",
    ".plt": "geolife",
    ".fit": "fit",
    ".nmea": "nmea",
    ".igc": "igc",
}
# These may well hold trajectories, so they are not passed over in silence.
_UNREAD = {
    **dict.fromkeys([".7z", ".tar", ".bz2", ".xz", ".zst"], "unpack it first"),
    **dict.fromkeys([".xls", ".ods"], "save it as .xlsx"),
    **dict.fromkeys([".fgb", ".geojsonl", ".geojsons", ".feather"], "open it with GeoPandas, and pass the frame"),
}
IN_FOLDERS = (*_FORMATS, ".zip", *_UNREAD)


def holds_routes(path: Path) -> bool:
    """By its name alone, unless it is a folder."""
    return path.is_dir() or ending_of(path) in IN_FOLDERS


def check_index_name(path: Path) -> None:
    if not path.is_dir() and holds_routes(path):
        raise ValueError(f"{path} would be taken for a file of routes; name it like {path.stem}.tki")


def module_for(path: Path) -> ModuleType:
    if (ending := ending_of(path)) == ".tki":
        raise ValueError("it is an index, which only `trajkit search` and `Index.open` take; the index comes first")
    if ending == ".zip":
        raise ValueError("only trajectories are read from an archive; unpack it first")
    if ending in _UNREAD:
        raise NoTrajectories(f"{ending} files are not read; {_UNREAD[ending]}")
    return import_module(f"trajkit.io.formats.{_FORMATS.get(ending, 'text')}")


def files_in(paths: Iterable[Path], endings: Collection[str] = IN_FOLDERS) -> list[Path]:
    """Each once. A folder gives the files with those endings, at any depth and by name.

    It gives no hidden ones, none of our results, and none that we wrote from others of the files.
    """
    found: dict[str, Path] = {}
    named = set()
    for path in paths:
        inside = sorted(_walk(path, endings)) if path.is_dir() else [path]
        if not inside:
            listed = ", ".join(ending for ending in endings if ending not in _UNREAD)
            raise ValueError(f"{path}: this folder has no file that ends in {listed}, other than results of trajkit")
        for file in inside:
            # Path.resolve raises a RuntimeError on a loop of links.
            first = found.setdefault(os.path.realpath(file), file)
            if file == path:
                named.add(first)
    files = list(found.values())
    if len(named) < len(files) and not (files := without_repeats(files, named)):
        raise ValueError(f"{path}: this folder has only results of trajkit, with no trajectories")
    return files


def is_hidden(name: str) -> bool:
    """Excel marks an open file with one that starts with ~$."""
    return name.startswith((".", "__MACOSX", "~$"))


def _walk(top: Path, endings: Collection[str]) -> Iterable[Path]:
    def fail(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(top, onerror=fail):
        folders[:] = [name for name in folders if not is_hidden(name)]
        files = (Path(folder, name) for name in names if not is_hidden(name))
        yield from (file for file in files if ending_of(file) in endings and not is_result(file, names))


def short_names(files: list[Path]) -> list[str]:
    """Without their common folder, and without their endings unless those tell them apart."""
    paths = [Path(os.path.normpath(file.absolute())) for file in files]
    top = Path(os.path.commonpath([path.parent for path in paths]))
    full = [path.relative_to(top).as_posix() for path in paths]
    endings = (ending_of(path) + ".gz" * (path.suffix.lower() == ".gz") for path in paths)
    short = [name[: len(name) - len(ending)] for name, ending in zip(full, endings, strict=True)]
    return short if len(set(short)) == len(short) else full
