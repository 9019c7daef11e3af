"""Which files an output was made from, so that reading a folder does not count their trajectories twice.

The record is in the metadata of a GeoPackage, GeoJSON or Parquet file. CSV has no place for it, so a hidden file
beside it has. It holds hashes and sizes, and no names.
"""

import functools
import gzip
import hashlib
import itertools
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from trajkit._common.files import InstallingWriter, Writer, write_files
from trajkit.io import geopackage
from trajkit.io.endings import ending_of
from trajkit.routes.geometry.packed import core_points, origin_of
from trajkit.routes.geometry.trajectories import Trajectories

KEY = geopackage.METADATA_KEY
_SIDECAR = ".trajkit"
# A file is known by its size and this many bytes from each end, so that a large one is not read again.
_END_BYTES = 1 << 16
# GDAL puts the type and the name above the record, each on a line.
_GEOJSON_LINES = 8
_MAX_RECORD_BYTES = 1 << 26
_SAMPLED_SOURCES = 100


class Source(NamedTuple):
    place: str  # a hash of its path from the output's folder
    size: int
    digest: str


# It matches no file.
_NO_FILE = Source("", 0, "")


@dataclass(frozen=True)
class Provenance:
    """With no sources, nothing is known, unless `rows` is None: that is for a table which holds no trajectories."""

    sources: tuple[Source, ...] = ()
    originals: tuple[Source, ...] = ()  # if some sources are outputs too: the sources, with theirs in their place
    trips: str = ""  # a hash of the ids and first points, which resampling keeps
    resampled: bool = False
    rows: int | None = None
    edited: bool = False  # the file has another number of rows by now

    @classmethod
    def of(cls, trips: Trajectories, output: Path | None, rows: int) -> Self:
        if output is None or not origin_of(trips).files:
            return cls(rows=rows)
        files = origin_of(trips).files
        made = _made_from(files, id(files), output.resolve().parent)
        if len(files) > max(len(trips.points), _SAMPLED_SOURCES):
            # The record would outweigh a small part of a large set. With a sample, a repeat is refused instead.
            stride = len(files) // _SAMPLED_SOURCES
            made = cls((*made.sources[::stride], _NO_FILE), made.originals and (*made.originals[::stride], _NO_FILE))
        starts = core_points(trips)[trips.offsets[:-1], :2].astype("<f4")
        digest = _hash("\n".join(map(str, trips.ids)).encode(errors="replace") + starts.tobytes())
        return cls(made.sources, made.originals, digest, made.resampled or trips.step is not None, rows)

    @classmethod
    def parse(cls, text: str | bytes, rows: int | None = None) -> Self:
        """`rows` is what the file has now."""
        found = json.loads(text)
        sources, originals = (
            tuple(Source(str(place), int(size), str(digest)) for place, size, digest in found[key])
            for key in ("sources", "originals")
        )
        record = cls(sources, originals, str(found["trips"]), bool(found["resampled"]), found["rows"])
        return replace(record, edited=rows not in (None, record.rows))

    @property
    def roots(self) -> tuple[Source, ...]:
        return self.originals or self.sources

    def text(self) -> str:
        fields = {name: value for name, value in vars(self).items() if name != "edited"}
        return json.dumps(fields, separators=(",", ":"))


def with_sidecar(write: Writer, record: Provenance, sources: Collection[Path]) -> Writer:
    """For a CSV file. It needs no record if no folder but the root holds both it and a source."""

    def install(draft: Path, target: Path) -> None:
        if any(source.parts[:2] == target.parts[:2] for source in sources):
            text = f"{_digest(draft, draft.stat().st_size)}\n{record.text()}\n"
            write_files({sidecar_of(target): lambda file: file.write(text.encode())}, like=target)
        draft.replace(target)

    return InstallingWriter(write, install)


def sidecar_of(path: Path) -> Path:
    # A name has at most 255 bytes.
    return path.with_name(f".{os.fsdecode(os.fsencode(path.name)[-240:])}{_SIDECAR}")


def has_record(path: Path) -> bool:
    return _records([path])[path] is not None


def without_repeats(files: list[Path], named: Collection[Path]) -> list[Path]:
    """Leaves out our outputs whose trajectories are in others of the files. Those that were `named` stay."""
    records = {file: record for file, record in _records(files).items() if record}
    kept = _FilesToRead(files if records else [])
    copies = defaultdict(set)
    for file, record in records.items():
        if record.sources and not record.edited:
            copies[record.trips, frozenset(source.digest for source in record.roots)].add(file)
    duplicates = {file: group for group in copies.values() for file in group}
    passed_over: set[Path] = set()
    # Of two that hold the same trajectories, one that is not resampled stays, and else the first.
    for file in sorted(records.keys() - named, key=lambda file: (records[file].resampled, file), reverse=True):
        has_duplicate = bool(duplicates.get(file, set()) - passed_over - {file})
        if records[file].rows is None or has_duplicate or kept.has_sources_of(file, records[file]):
            kept.remove(file)
            passed_over.add(file)
    return [file for file in files if file not in passed_over]


class _FilesToRead:
    """The files that will be read."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._sizes = {file: file.stat().st_size for file in files if file.is_file()}
        self._digest = functools.cache(_digest)
        self._places: dict[Path, dict[str, Path]] = {}
        self._by_size = defaultdict(list)
        for file, size in self._sizes.items():
            self._by_size[size].append(file)

    def remove(self, file: Path) -> None:
        del self._sizes[file]

    def has_sources_of(self, output: Path, record: Provenance) -> bool:
        """Whether all are here, or none. Anything between is refused."""
        found = [[self._find(source, output) for source in group] for group in (record.sources, record.roots)]
        if not any(state is not None for group in found for state in group):
            return False
        if any(map(all, found)) and not record.edited:
            return True
        change = "it has been edited" if record.edited else "some of them have changed or are elsewhere"
        raise ValueError(
            f"{output} was written from files that are being read with it, so it may repeat their trajectories, but "
            f"{change}; move or delete it, or name the files to read instead of their folder"
        )

    def _find(self, source: Source, output: Path) -> bool | None:
        """True if it is here under any name, or has only grown. False if another file is in its place."""
        folder = output.resolve().parent
        if folder not in self._places:
            self._places[folder] = {_place(file, folder): file for file in self._sizes}
        in_place = [file] if (file := self._places[folder].get(source.place)) else []
        for file in itertools.chain(in_place, self._by_size[source.size]):
            if file != output and file in self._sizes and self._digest(file, source.size) == source.digest:
                return True
        return False if any(file != output and file in self._sizes for file in in_place) else None


def _hash(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def _place(file: Path, folder: Path) -> str:
    return _hash(os.fsencode(os.path.relpath(file.resolve(), folder)))


def _digest(path: Path, size: int) -> str:
    """Of the file as it was when it had that size."""
    with path.open("rb") as file:
        count = min(size, _END_BYTES)
        return _hash(b"%d " % size + file.read(count) + os.pread(file.fileno(), count, size - count))


@functools.lru_cache(1)
def _made_from(files: frozenset[Path], _reading: int, folder: Path) -> Provenance:
    """It is kept, since the parts of one reading are often written one by one."""
    records = _records(sorted(files))
    sources = tuple(_source(file, folder) for file in records)
    pairs = zip(sources, records.values(), strict=True)
    originals = tuple(first for source, made in pairs for first in (made and made.roots) or [source])
    resampled = any(made and made.resampled for made in records.values())
    return Provenance(sources, () if originals == sources else originals, resampled=resampled)


def _source(file: Path, folder: Path) -> Source:
    if not file.is_file():
        return _NO_FILE
    size = file.stat().st_size
    return Source(_place(file, folder), size, _digest(file, size))


def _records(files: list[Path]) -> dict[Path, Provenance | None]:
    """A file that is damaged has none, and is left for its reader to refuse."""
    sidecars = functools.cache(_sidecars)
    records: dict[Path, Provenance | None] = dict.fromkeys(files)
    for file in files:
        with suppress(OSError, ValueError, LookupError, TypeError, EOFError, OverflowError, RecursionError, zlib.error):
            if (read := _READERS.get(ending_of(file))) and file.is_file():
                records[file] = read(file)
            elif ending_of(file) in (".csv", ".txt") and file.is_file() and (known := sidecars(file.resolve().parent)):
                records[file] = Provenance.parse(known[_digest(file, file.stat().st_size)])
    return records


def _sidecars(folder: Path) -> dict[str, str]:
    """By the digest of the file that each is for, which may have been renamed."""
    found = {}
    for path in folder.glob(f".*{_SIDECAR}"):
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size < _MAX_RECORD_BYTES:
                digest, text = path.read_text("utf-8").splitlines()
                found[digest] = text
    return found


def _in_geopackage(path: Path) -> Provenance | None:
    layer = geopackage.own_layer(path)
    return Provenance.parse(layer.note, layer.rows) if layer and not layer.has_other_layers else None


def _in_parquet(path: Path) -> Provenance | None:
    import pyarrow.parquet

    with path.open("rb") as file:
        footer = pyarrow.parquet.read_metadata(file)
    return Provenance.parse(footer.metadata[KEY.encode()], footer.num_rows)


def _in_geojson(path: Path) -> Provenance | None:
    start = f'"{KEY}":'.encode()
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        lines = iter(lambda: file.readline(_MAX_RECORD_BYTES), b"")
        for line in itertools.islice(lines, _GEOJSON_LINES):
            if line.startswith(start):
                rows = sum(row.startswith(b"{") for row in lines)
                return Provenance.parse(line.removeprefix(start).rstrip(b",\r\n"), rows)
    return None


_READERS = {".gpkg": _in_geopackage, ".parquet": _in_parquet, ".geojson": _in_geojson}
