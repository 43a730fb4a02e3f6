"""Turns pages by known angles, and scores what `deskew` measures against what it measures on the page as it is.

Prints each page's own skew and its errors in degrees, where "-" is no lines found. Needs Pillow.
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from PIL import Image


def measured_skews(cli: str, page: Path, angles: list[float], chooser: random.Random) -> list[float | None]:
    """The skew that is found after each turn, or None."""
    picture = Image.open(page).convert("L")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"turn{number}.pgm") for number in range(len(angles))]
        for file, angle in zip(files, angles, strict=True):
            corners = chooser.choice([0, 255])
            picture.rotate(angle, Image.Resampling.BILINEAR, expand=True, fillcolor=corners).save(file)
        command = [cli, "run", *map(str, files), "-o", f"{folder}/out/", "-s", "deskew:max-angle=45"]
        notes = re.findall(r"deskew: (.*)", subprocess.run(command, capture_output=True, text=True, check=True).stderr)
    assert len(notes) == len(angles), notes
    return [skew_in(note) for note in notes]


def skew_in(note: str) -> float | None:
    if turned := re.match(r"Turned ([\d.]+)° (anti)?", note):
        return float(turned[1]) * (-1 if turned[2] else 1)
    return 0.0 if "is level" in note else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--cli", default="build/bin/wavelens-cli")
    parser.add_argument("--turns", type=int, default=5, help="random angles within 20° for each page")
    args = parser.parse_args()

    errors: list[float] = []
    missed, with_lines = 0, 0
    for page in args.pages:
        chooser = random.Random(page.name)
        angles = [chooser.uniform(-20, 20) for _ in range(args.turns)]
        own, *turned = measured_skews(args.cli, page, [0, *angles], chooser)
        if own is None:
            print(f"{page.name}\t-", flush=True)
            continue
        found = [None if skew is None else skew - angle - own for skew, angle in zip(turned, angles, strict=True)]
        cells = ["-" if error is None else f"{error:+.2f}" for error in found]
        print(page.name, f"{own:.2f}", *cells, sep="\t", flush=True)
        with_lines += 1
        missed += found.count(None)
        errors += [abs(error) for error in found if error is not None]

    print(f"Lines in {with_lines} of {len(args.pages)} pictures.")
    if errors:
        print(f"{len(errors)} turns measured, {missed} missed. Error: mean {statistics.mean(errors):.3f}°, "
              f"median {statistics.median(errors):.3f}°, largest {max(errors):.2f}°.")


if __name__ == "__main__":
    main()
