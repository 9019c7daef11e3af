"""An error in reading names its file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trajkit._core import TooLargeError
from trajkit.io.content import stored_size
from trajkit.io.limits import ADVICE, size_text


class NoTrajectories(ValueError):
    """The file is sound, but empty or about something else. Among other files it is passed over."""


def interleaving_error(name: str) -> ValueError:
    return ValueError(
        f"in time order, the positions {f'of {name!r} ' * bool(name)}leap back and forth: objects may share an id, or "
        'the clock may start again. Name the columns that part them with the option id, give "" for the option time '
        "to keep the order of the rows, or keep them as they are with drop_jumps=False (--keep-jumps)"
    )


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    if not path.is_file():
        missing = "it is a link that leads to no file" if path.is_symlink() else "there is no such file"
        cause = "it is a folder or a stream, not a file" if path.exists() else missing
        raise FileNotFoundError(f"{path}: {cause}")
    try:
        yield
    except (NoTrajectories, TooLargeError) as error:
        raise type(error)(f"{path}: {error}") from None
    except MemoryError:
        size = size_text(stored_size(path))
        raise TooLargeError(f"{path}: memory ran out while reading this file of {size}; {ADVICE}") from None
    except (ValueError, LookupError) as error:
        raise ValueError(f"{path}: {error}") from None
    except OSError as error:
        raise OSError(f"{path}: {error}") from None
