"""Draws the pictures in docs/images that the examples of the manual make, in 256 colours to keep them small."""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import trajkit as tk

IMAGES = Path(__file__).with_name("images")
EXAMPLES = Path(__file__).parents[1] / "examples"
VOYAGES = EXAMPLES / "harbour/voyages.csv.gz"
COMMANDS = [
    ["routes", VOYAGES],
    ["corridors", VOYAGES],
    ["cluster", VOYAGES],
    ["search", VOYAGES, "--like", "3", "-k", "3"],
    ["motion", "segment", EXAMPLES / "motion/tracks.csv"],
]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for command in COMMANDS:
            subprocess.run([sys.executable, "-m", "trajkit", *command, "-o", folder], check=True)
        voyages = tk.read(VOYAGES)
        tk.plot.match(voyages[81].points[10:19], voyages[3], step=100).savefig(Path(folder, "match.png"))
        for picture in Path(folder).glob("*.png"):
            Image.open(picture).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(IMAGES / picture.name)


if __name__ == "__main__":
    main()
