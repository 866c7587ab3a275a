"""Made-up images, and the files that hold them."""

import io
import struct
import zipfile
import zlib

import numpy as np
from PIL import Image


def blobs(count, side=16, seed=0):
    """Smooth grey images, each unlike the others."""
    coarse = np.random.default_rng(seed).integers(30, 170, (count, 6, 6), dtype=np.uint8)
    return np.array([Image.fromarray(each).resize((side, side), Image.Resampling.BICUBIC) for each in coarse])


def two_classes(count, side=16, seed=0):
    """Images and their classes. The ill have a bright spot."""
    images, ill = blobs(count, side, seed), np.arange(count) % 2 == 1
    images[ill, side // 4 : side // 2, side // 4 : side // 2] = 250
    return images, np.where(ill, "ill", "healthy")


def encoded(image, form="PNG", **options):
    out = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(out, form, **options)
    return out.getvalue()


def write(folder, files):
    """Files by their paths. An array is saved as PNG."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else encoded(content))
    return folder


def class_folders(folder, count=40, side=16, seed=0, name="{:03}.png".format):
    images, labels = two_classes(count, side, seed)
    return write(folder, {f"{label}/{name(at)}": images[at] for at, label in enumerate(labels)})


def zip_of(folder, top=""):
    path = folder.with_suffix(".zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.rglob("*"):
            archive.write(file, top + file.relative_to(folder).as_posix())
    return path


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.astype("u1").tobytes()


def deep_colour_png(values):
    """16 bits a channel, which Pillow cannot write."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", values.shape[1], values.shape[0], 16, 2, 0, 0, 0)
    lines = b"".join(b"\0" + line.astype(">u2").tobytes() for line in values)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")


def deep_colour_tiff(values, deflated):
    body = values.astype("<u2").tobytes()
    body = zlib.compress(body) if deflated else body
    tags = {256: values.shape[1], 257: values.shape[0], 258: 8, 259: 8 if deflated else 1, 262: 2, 273: 14, 277: 3}
    tags |= {278: values.shape[0], 279: len(body)}
    entries = (struct.pack("<HHII", tag, 3, 3 if tag == 258 else 1, value) for tag, value in tags.items())
    start = b"II*\0" + struct.pack("<I3H", 14 + len(body), 16, 16, 16)
    return start + body + struct.pack("<H", len(tags)) + b"".join(entries) + bytes(4)


def pixels_of(dataset):
    imaging = dataset.source.images
    values = dataset.frame.filter(like="pixel_").to_numpy()
    return values.reshape(len(values), imaging.height, imaging.width, -1).squeeze()
