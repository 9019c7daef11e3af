"""The files in a zip archive. None is written to disk, and only the one that is being read is held."""

from collections.abc import Collection, Iterator
from pathlib import Path

from trajkit._core import TooLargeError
from trajkit.io.content import Member, stored_size
from trajkit.io.endings import ending_of
from trajkit.io.errors import naming_errors
from trajkit.io.limits import check_read_size, size_text
from trajkit.io.sources import is_hidden
from trajkit.io.zip import open_zip

# Logs pack by a factor of up to about 50, and a run of one byte by 1,000.
_MAX_RATIO, _ANY_RATIO_BYTES = 300, 1 << 20
# Garmin's export has archives in its archive.
_MAX_DEPTH = 3
_DAMAGED = "it is damaged, has a password, or is no zip archive"


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def members_of(path: Path, endings: Collection[str]) -> Iterator[tuple[Member, float]]:
    """Those with these endings, by name and at any depth. With each comes the share of the archive that is done."""
    unpacked = 0

    def inside(archive_path: Path, depth: int) -> Iterator[tuple[Member, float]]:
        nonlocal unpacked
        with naming_errors(archive_path), open_zip(archive_path, _DAMAGED) as archive:
            parts = sorted(
                (part for part in archive.infolist() if _is_wanted(part.filename, endings)),
                key=lambda part: part.filename,
            )
            unpacked += sum(part.file_size for part in parts)
            if unpacked > max(_MAX_RATIO * stored_size(path), _ANY_RATIO_BYTES):
                raise TooLargeError(
                    f"it unpacks to {size_text(unpacked)}, and the limit is {_MAX_RATIO} times its size; "
                    "if you trust it, unpack it and read the folder"
                )
            if depth > _MAX_DEPTH:
                raise ValueError(f"it lies in archives more than {_MAX_DEPTH} deep; unpack those first")
            for number, part in enumerate(parts):
                check_read_size(part.file_size)
                member, done = Member.of(archive_path, part.filename, archive.read(part)), number / len(parts)
                if is_archive(member):
                    yield from ((inner, done) for inner, _ in inside(member, depth + 1))
                else:
                    yield member, done

    return inside(path, 1)


def _is_wanted(name: str, endings: Collection[str]) -> bool:
    parts = [part for part in name.split("/") if part not in (".", "..")]
    return not name.endswith("/") and ending_of(Path(name)) in endings and not any(map(is_hidden, parts))
