"""The folder that `trajkit motion segment` writes to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from trajkit._common.files import check_outputs
from trajkit.cli.output import Console, clearing
from trajkit.io.results import check_replaceable, is_own_mask, remove_results

_OF_VIDEO, _OF_TRACKS = ("overlay.mp4", "tracks.csv", "labels.csv"), ("motions.png", "labels.csv")
_BACKGROUND = "background.csv"
_MASK_FOLDERS = ("masks", "colmap_masks")


class MotionFolder:
    def __init__(self, path: Path, *, of_video: bool, background: bool, masks: bool) -> None:
        self.path = path
        self.files = [path / name for name in (*(_OF_VIDEO if of_video else _OF_TRACKS), *[_BACKGROUND] * background)]
        self.mask_folders = [path / name for name in _MASK_FOLDERS if masks]

    @contextmanager
    def replacing(self, inputs: Sequence[Path]) -> Iterator[None]:
        """Refuses to overwrite a user's own files. If all goes well, removes what is left of an earlier run."""
        pictures = [mask for name in _MASK_FOLDERS for mask in (self.path / name).glob("*.png")]
        replaced = pictures if self.mask_folders else []
        check_outputs([*self.files, *replaced, *(folder / "mask.png" for folder in self.mask_folders)], inputs)
        for path in (*(file for file in self.files if file.suffix == ".csv"), *replaced):
            check_replaceable(path)
        known = {self.path / name for name in (*_OF_VIDEO, *_OF_TRACKS, _BACKGROUND)}
        old_masks = {mask: mask.lstat().st_ino for mask in pictures if is_own_mask(mask)}
        # If the input is a result of the earlier run, the others belong with it.
        if {path.resolve() for path in (*known, *old_masks)} & {source.resolve() for source in inputs}:
            known, old_masks = set(), {}
        check_outputs(old_masks, [])
        with clearing(known.difference(self.files), inputs):
            yield
        # A mask that was written again is another file.
        remove_results(mask for mask, node in old_masks.items() if mask.lstat().st_ino == node)
        for folder in {mask.parent for mask in old_masks}:
            with suppress(OSError):
                folder.rmdir()

    def announce(self, console: Console, **facts: Any) -> None:
        *others, last = outputs = [*self.files[1:], self.files[0], *self.mask_folders]
        console.say(f"wrote {', '.join(map(str, others))} and {last}")
        console.finish(**facts, outputs=outputs)
