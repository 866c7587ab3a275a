"""Whether a file holds images and not a table. Every table passes here, so it imports little."""

import io
import re
import zipfile
import zlib
from contextlib import suppress

from workbench.data.files.packing import GZIP, WORKBOOK_PARTS, ZIP, ZIP_FAULTS
from workbench.data.images.files import IMAGE_ENDINGS

IDX_START = re.compile(rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]")
IDX_NAME = re.compile(r".*(?:idx[134]|ubyte|\.idx)(?:[-.]ubyte)?(?:\.gz)?", re.IGNORECASE)
OTHER_IMAGES = (".dcm", ".nii", ".nii.gz", ".svs", ".ndpi", ".heic", ".webp", ".gif", ".jp2", ".pgm", ".ppm")
DOCUMENT_PARTS = {*WORKBOOK_PARTS, "[Content_Types].xml"}


def holds_images(name: str, content: bytes) -> bool:
    with suppress(*ZIP_FAULTS):  # the readers of tables say what is wrong with it
        if content.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                names = archive.namelist()
            endings = (*IMAGE_ENDINGS, *OTHER_IMAGES, ".npy", ".npz")
            is_document = not DOCUMENT_PARTS.isdisjoint(names)
            return not is_document and any(each.lower().endswith(endings) or IDX_NAME.fullmatch(each) for each in names)
        start = zlib.decompressobj(wbits=31).decompress(content[:4096], 4) if content.startswith(GZIP) else content
        return name.lower().endswith(IMAGE_ENDINGS) or IDX_START.match(start) is not None
    return False
