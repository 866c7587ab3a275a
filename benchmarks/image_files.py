"""Opening and auditing a folder of images, beside a plain loop that reads them with Pillow."""

import numpy as np
from PIL import Image
from timing import SCRATCH, seconds, show

import workbench as wb


def folder_of(count: int, side: int, ending: str) -> None:
    folder, rng = SCRATCH / f"{side}{ending}", np.random.default_rng(0)
    for at in range(count):
        (folder / str(at % 2)).mkdir(parents=True, exist_ok=True)
        coarse = Image.fromarray(rng.integers(0, 256, (8, 8), dtype=np.uint8))
        coarse.resize((side, side)).save(folder / str(at % 2) / f"{at}{ending}")
    size = (min(side, 32),) * 2
    ours = seconds(lambda: wb.inspect(folder), tries=3)
    theirs = seconds(lambda: [np.asarray(Image.open(each).resize(size)) for each in folder.glob("*/*")], tries=3)
    work = f"opening and auditing {count:,} {ending} files of {side:,} × {side:,}"
    show(work, ours, "a loop over Pillow", theirs, "the peer does not audit")


def main() -> None:
    folder_of(5_000, 28, ".png")
    folder_of(300, 1_024, ".jpg")


if __name__ == "__main__":
    main()
