"""Files appear whole or not at all, keep the permissions of those that they replace, and never replace an input."""

import gzip
import os
import secrets
import shutil
import signal
import stat
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from trajkit._common.progress import ProgressBar, progress_paused

Writer = Callable[[IO[bytes]], object]
# Puts a finished draft (the first path) in the place of its target.
Installer = Callable[[Path, Path], object]
# What must be tidied before a signal ends the process, from the outermost draft inwards.
_PENDING: list[Callable[[], None]] = []


@dataclass(frozen=True)
class InstallingWriter:
    """A writer whose draft takes more than a rename, such as a layer for a file that has others."""

    write: Writer
    install: Installer

    def __call__(self, file: IO[bytes]) -> object:
        return self.write(file)


def write_files(
    writers: Mapping[Path, Writer], *, pack: bool = True, durable: bool = False, like: Path | None = None
) -> None:
    """Writes each beside its place, and moves them there once all are written.

    With `pack`, a .gz file is gzipped. With `durable`, each is on the disk before it replaces anything. If the file
    `like` exists, they get its permissions.
    """
    installers = {path: write.install for path, write in writers.items() if isinstance(write, InstallingWriter)}
    with drafted(list(writers), installers, like) as drafts, closing(ProgressBar()) as bar:
        for done, ((path, write), draft) in enumerate(zip(writers.items(), drafts, strict=True)):
            bar("writing", done / len(writers))
            with naming_file(path), draft.open("wb") as file:
                if pack and path.suffix.lower() == ".gz":
                    with gzip.GzipFile(path.stem, "wb", compresslevel=6, fileobj=file) as packed:
                        write(cast(IO[bytes], packed))
                else:
                    write_to_stream(write, file)
                if durable and draft != path:
                    sync(file)


def write_to_stream(write: Writer, stream: IO[bytes]) -> None:
    """What goes to a terminal or a pipe may be on the screen, and the progress bar must not run into it."""
    with nullcontext() if stream.seekable() else progress_paused():
        write(stream)
        stream.flush()


def sync(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """A failed write, as on a full disk, does not say which file it was for."""
    try:
        yield
    except OSError as error:
        if error.errno is not None and error.filename is None:
            error.filename = str(path)
        raise


@contextmanager
def drafted(
    paths: Sequence[Path], installers: Mapping[Path, Installer] | None = None, like: Path | None = None
) -> Iterator[list[Path]]:
    """An empty file to write for each, with the same ending. They are moved to their places if all goes well."""
    # A pipe or a device cannot be replaced, only written to.
    targets = {path: Path(os.path.realpath(path)) for path in paths if path.is_file() or not path.exists()}
    # Neither a thread nor a process id is unique among all who may share a folder.
    drafts = {
        target: target.with_name(f".trajkit-{secrets.token_hex(8)}.part{target.suffix or path.suffix}")
        for path, target in targets.items()
    }
    special = {targets[path]: install for path, install in (installers or {}).items() if path in targets}
    model = like if like and like.is_file() else None
    new_folders = sorted({folder for target in drafts for folder in target.parents if not folder.exists()})

    def tidy() -> None:
        for draft in drafts.values():
            with suppress(FileNotFoundError, NotADirectoryError):
                draft.unlink()
        # Only those that stayed empty go.
        for folder in reversed(new_folders):
            with suppress(OSError):
                folder.rmdir()

    with _always(tidy):
        for folder in new_folders:
            folder.mkdir(exist_ok=True)
        for target, draft in drafts.items():
            _check_writable(target)
            try:
                draft.touch(draft_mode(model or target), exist_ok=False)
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(target)) from None
        yield [drafts[targets[path]] if path in targets else path for path in paths]
        for target, draft in drafts.items():
            copy_permissions(model or target, draft)
        # An installer may fail where a rename hardly can, so those go first.
        for target in sorted(drafts, key=lambda target: target not in special):
            special.get(target, Path.replace)(drafts[target], target)


@contextmanager
def drafted_folder(path: Path) -> Iterator[Path]:
    """An empty folder beside it, for files that are not known ahead. They are moved into it if all goes well."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".trajkit-{secrets.token_hex(8)}.part")
    with _always(lambda: shutil.rmtree(draft, ignore_errors=True)):
        draft.mkdir(0o700)
        yield draft
        path.mkdir(exist_ok=True)
        for file in draft.iterdir():
            copy_permissions(path / file.name, file)
            file.replace(path / file.name)


def draft_mode(target: Path) -> int:
    """Only its owner may open the draft of a file that exists, until it gets that file's permissions."""
    return 0o600 if target.exists() else 0o666


def copy_permissions(source: Path, draft: Path) -> None:
    """The mode and any access list, and the owner and the group where that is allowed. The source need not exist."""
    try:
        wanted = source.stat()
    except FileNotFoundError:
        return
    for owner, group in ((-1, wanted.st_gid), (wanted.st_uid, -1)):
        with suppress(OSError):
            os.chown(draft, owner, group)
    # Some file systems have no permissions, and the draft of a shared run may be another user's.
    with suppress(PermissionError):
        if draft.stat().st_gid == wanted.st_gid:
            shutil.copystat(source, draft)
            os.utime(draft)
        else:
            # Another group gets only what everyone had.
            draft.chmod(stat.S_IMODE(wanted.st_mode) & (0o707 | (wanted.st_mode & 0o007) << 3))


def _check_writable(path: Path) -> None:
    """A rename asks only the folder, and the superuser has access to everything."""
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PermissionError(f"{path} is read-only; make it writable, or choose another output")


@contextmanager
def _always(tidy: Callable[[], None]) -> Iterator[None]:
    """Calls it at the end, and before a signal ends the process."""

    # Not by raising KeyboardInterrupt, which NumPy can swallow while it turns times into text.
    def tidy_and_die(number: int, _frame: object) -> None:
        for pending in reversed(_PENDING):
            pending()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    in_main = threading.current_thread() is threading.main_thread()
    catchable = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM) if in_main else ()
    fatal = [number for number in catchable if signal.getsignal(number) is signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, tidy_and_die)
    _PENDING.append(tidy)
    try:
        yield
    finally:
        tidy()
        _PENDING.remove(tidy)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuses before the work is done, where it can."""
    sources = [source for source in inputs if source.exists()]
    for output in outputs:
        if output.is_dir():
            raise ValueError(f"{output} is a folder; the output must be a file")
        if output.exists() and any(output.samefile(source) for source in sources):
            raise ValueError(f"{output} is an input, and would be overwritten; choose another output")
        _check_writable(output)
        nearest = next(parent for parent in output.absolute().parents if parent.exists())
        if not nearest.is_dir():
            raise ValueError(f"{nearest} is a file, so {output} cannot be written")
