"""An image file as pixels, or as a small grid of darkness."""

import io
import struct
import warnings
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from irongall.core.errors import SettingError
from irongall.kernels.arrays import Array, Bytes

DARKEST = 15
_IMAGE_SIDE = 384
_MOST_IMAGE_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF")
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BITS_PER_SAMPLE, _PHOTOMETRIC, _SAMPLE_FORMAT = 258, 262, 339  # Its tags.
_WHITE_IS_ZERO, _PLAIN_OR_ZIP, _FLOAT_PREDICTOR = 0, (1, 8, 32946), 3  # Some of their values.
_PNG_48_BITS = "RGB;16B"
_BLANK_SHARE = 0.2  # Anything lighter than this share of the darkest is taken for blank.


def darkness_of_image(content: bytes) -> Bytes:
    """The dark parts of an image as it would look on white, from 0 to DARKEST."""
    image = opened(content)
    gray = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    is_blank = np.array(gray).min() > 223
    gray.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE), Image.Resampling.BOX, reducing_gap=None)
    dark = 255 - np.array(gray, np.int64)
    if is_blank or not dark.any():
        cure = "Use a dark figure on a light ground."
        raise SettingError(("image",), f"nothing in it is dark. {cure}")
    levels = np.floor((dark / dark.max() - _BLANK_SHARE) / (1 - _BLANK_SHARE) * DARKEST + 0.5)
    return levels.clip(0, DARKEST).astype(np.uint8)


def opened(content: bytes) -> Image.Image:
    """An image file in 8-bit RGBA, upright. Raises SettingError."""
    import pi_heif  # Slow to import, and seldom needed.

    pi_heif.register_heif_opener()
    try:
        with warnings.catch_warnings(action="ignore"):
            if content.startswith(_TIFF) and not _pillow_reads(content):
                return _deep_tiff(content)
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            _check_size(*image.size)
            return _upright(_in_rgba(image), _orientation(image))
    except SettingError:
        raise
    except Image.DecompressionBombError:
        problem = f"it has more than {_MOST_IMAGE_PIXELS:,} pixels. Make it smaller."
        raise SettingError(("image",), problem) from None
    except Exception:  # Each decoder has errors of its own, and a damaged file can raise any.
        problem = "this is not a whole image. Save it as PNG, JPEG, TIFF, WebP, HEIC or AVIF."
        raise SettingError(("image",), problem) from None


def _check_size(width: int, height: int) -> None:
    if not width * height:
        raise ValueError("It has no pixels.")
    if width * height > _MOST_IMAGE_PIXELS:
        raise Image.DecompressionBombError


def _orientation(image: Image.Image) -> object:
    """What an image's EXIF says of the way that it is turned. Cameras write the rest carelessly."""
    with suppress(SyntaxError, ValueError, struct.error):
        return image.getexif().get(ExifTags.Base.Orientation)
    return None


def _upright(image: Image.Image, orientation: object) -> Image.Image:
    image.info = {"icc_profile": image.info.get("icc_profile")}
    if orientation not in range(2, 9):
        return image
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return ImageOps.exif_transpose(image)


def _in_rgba(image: Image.Image) -> Image.Image:
    clear = image.info.get("transparency")
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep gray, not scale it.
        samples, tags = np.array(image), getattr(image, "tag_v2", {})
        if tags and image.mode == "I":  # It takes them all for 32 bits with a sign.
            sign = "i" if tags.get(_SAMPLE_FORMAT) == (2,) else "u"
            samples = samples.astype(f"{sign}{tags[_BITS_PER_SAMPLE][0] // 8}")
        levels = _in_bytes(samples)
        levels = 255 - levels if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO else levels
        alpha = np.where(samples == clear, np.uint8(0), np.uint8(255))
        return Image.fromarray(np.dstack([levels, alpha])).convert("RGBA")
    if isinstance(clear, tuple) and _PNG_48_BITS in (
        each.args for each in getattr(image, "tile", ())
    ):
        image.info["transparency"] = tuple(each >> 8 for each in clear)  # As its pixels will be.
    return image.convert("RGBA")


def _in_bytes(samples: Array) -> Bytes:
    """Samples of any depth, from 0 to 255."""
    if samples.dtype.kind == "f":
        levels = np.nan_to_num(samples.astype(np.float32), nan=1.0, posinf=1.0, neginf=0.0).clip(0)
        return (255 * (levels / max(levels.max(), 1))).astype(np.uint8)
    bits = int(np.iinfo(samples.dtype).max).bit_length()
    if bits > 16:  # Programs store any lesser depth in 32 bits, without scaling it.
        return (samples.clip(0) * (255 / max(samples.max(), 255))).round().astype(np.uint8)
    return (samples >> max(bits - 8, 0)).clip(0, None).astype(np.uint8)


def _pillow_reads(tiff: bytes) -> bool:
    with suppress(UnidentifiedImageError), Image.open(io.BytesIO(tiff), formats=["TIFF"]):
        return True
    return False


def _deep_tiff(content: bytes) -> Image.Image:
    """A TIFF of a depth that Pillow cannot read, such as 32 bits in each of three colors."""
    import tifffile

    with tifffile.TiffFile(io.BytesIO(content)) as file:
        page = file.pages.first
        _check_size(page.imagewidth, page.imagelength)
        if page.photometric not in (_WHITE_IS_ZERO, 1, 2) or page.samplesperpixel > 4:
            raise ValueError("It is neither gray nor RGB.")
        if page.compression not in _PLAIN_OR_ZIP or page.predictor == _FLOAT_PREDICTOR:
            cure = "Save it uncompressed, or with 16 bits."
            raise SettingError(("image",), f"its compression is not read at this depth. {cure}")
        samples = np.atleast_3d(page.asarray())
        samples = np.moveaxis(samples, 0, 2) if page.axes.startswith("S") else samples
        count = 3 if page.photometric == 2 else 1
        colors, alpha = _in_bytes(samples[..., :count]), samples[..., count : count + 1]
        has_alpha = any(page.extrasamples[:1])  # 0 is a channel of no stated meaning.
        colors = 255 - colors if page.photometric == _WHITE_IS_ZERO else colors
        levels = np.dstack([colors, _in_bytes(alpha)]) if has_alpha else colors
        image = Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)
        return _upright(_in_rgba(image), page.tags.valueof("Orientation"))
