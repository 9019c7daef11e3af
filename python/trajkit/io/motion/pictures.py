"""A clip that is a folder of pictures, or a pattern such as frames/*.jpg or frames/%05d.png."""

import re
from collections import Counter
from pathlib import Path

_ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_OWN = "motions.png"
_NUMBER_FIELD = re.compile(r"%\d*d")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _ENDINGS


def is_sequence(path: Path) -> bool:
    is_pattern = bool(_NUMBER_FIELD.search(path.name) or set("*?[") & set(path.name))
    return path.is_dir() or (is_pattern and not path.exists())


def list_pictures(path: Path) -> list[Path]:
    """In natural order, so that 10.png follows 9.png. Hidden files, such as macOS leaves, are passed over."""
    files = path.iterdir() if path.is_dir() else path.parent.glob(_NUMBER_FIELD.sub("[0-9]*", path.name))
    pictures = [file for file in files if is_picture(file) and not file.name.startswith(".") and file.name != _OWN]
    if not path.is_dir() and _NUMBER_FIELD.search(path.name):
        numbered = "[0-9]+".join(map(re.escape, _NUMBER_FIELD.split(path.name)))
        pictures = [file for file in pictures if re.fullmatch(numbered, file.name)]
    if not pictures and not path.is_dir():
        raise FileNotFoundError(f"{path}: there is no such file, and as a pattern it matches no picture")
    if not pictures:
        raise ValueError(f"{path}: it holds no pictures; give a video, a folder of its frames, or a file of tracks")
    [(stem, count)] = Counter(file.stem for file in pictures).most_common(1)
    if count > 1:
        raise ValueError(f'{path}: {count} pictures are called {stem}; choose one kind, with a pattern such as "*.jpg"')
    return sorted(pictures, key=_natural_key)


def _natural_key(path: Path) -> tuple[list[str | float], str]:
    if re.fullmatch(r"[0-9]+\.[0-9]+", path.stem):
        # It is a time in seconds.
        return ["", float(path.stem)], path.name
    parts = re.split("([0-9]+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name
