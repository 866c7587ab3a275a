"""How many images may be opened, and how large. Each limit is checked before the memory for it is asked for."""

from workbench.errors import WorkbenchError

MAX_IMAGES = 200_000
MAX_ENTRIES = 500_000  # files and folders of any kind that are looked at
MAX_VALUES = 300_000_000  # images times pixels times channels, once scaled; a byte each
MAX_AS_NUMBERS = 60_000_000  # for learners that keep several copies of them, at 8 bytes each
USUAL_VALUES = 20_000_000  # past which those learners run only if they are named
MAX_PIXELS = 80_000_000  # of one image, which is under the size at which Pillow warns
MAX_FILE_BYTES = 512 * 1024**2
MAX_ZIP_BYTES = 8 * 1024**3


def check_count(images: int) -> None:
    if images > MAX_IMAGES:
        raise WorkbenchError(f"it has {images:,} images, and the limit is {MAX_IMAGES:,}. Open a sample of them.")


def check_values(images: int, width: int, height: int, channels: int) -> None:
    if images * width * height * channels > MAX_VALUES:
        raise WorkbenchError(
            f"{images:,} {'colour' if channels > 1 else 'grey'} images of {width} × {height} pixels are more than the "
            f"limit of {MAX_VALUES:,} values. Choose a smaller image size (--image-size), or open fewer."
        )


def check_as_numbers(values: int, learner: str) -> None:
    if values > MAX_AS_NUMBERS:
        raise WorkbenchError(
            f"{learner} takes at most {MAX_AS_NUMBERS:,} pixel values, and these images have {values:,}. Choose a "
            "smaller image size (--image-size), or the learner cnn with no step."
        )


def check_zip(entries: int, size: int) -> None:
    if entries > MAX_ENTRIES:
        raise WorkbenchError(f"it holds more than the limit of {MAX_ENTRIES:,} files. Zip only the images.")
    if size > MAX_ZIP_BYTES:
        raise WorkbenchError(
            f"it would unpack to more than the limit of {MAX_ZIP_BYTES / 1024**3:g} GB. Zip fewer or smaller images."
        )
