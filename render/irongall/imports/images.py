"""An image file as a small grid of darkness."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps

from irongall.core.errors import SettingError
from irongall.kernels.arrays import Bytes

DARKEST = 15
_IMAGE_SIDE = 384
_MOST_IMAGE_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
_BLANK_SHARE = 0.2  # Anything lighter than this share of the darkest is taken for blank.


def darkness_of_image(content: bytes) -> Bytes:
    """The dark parts of an image as it would look on white, from 0 to DARKEST."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > _MOST_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            gray = _on_white(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        problem = f"it has more than {_MOST_IMAGE_PIXELS:,} pixels. Make it smaller."
        raise SettingError(("image",), problem) from None
    except (OSError, ValueError, SyntaxError):
        problem = f"this is not a whole image. Save it as one of {', '.join(_FORMATS)}."
        raise SettingError(("image",), problem) from None
    is_blank = np.array(gray).min() > 223
    gray.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE), Image.Resampling.BOX, reducing_gap=None)
    dark = 255 - np.array(gray, np.int64)
    if is_blank or not dark.any():
        cure = "Use a dark figure on a light ground."
        raise SettingError(("image",), f"nothing in it is dark. {cure}")
    levels = np.floor((dark / dark.max() - _BLANK_SHARE) / (1 - _BLANK_SHARE) * DARKEST + 0.5)
    return levels.clip(0, DARKEST).astype(np.uint8)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16 bits, not scale them.
        return Image.fromarray((np.array(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.mode == "F":
        levels = np.nan_to_num(np.array(image), nan=1.0, posinf=1.0, neginf=0.0).clip(0)
        return Image.fromarray((255 * (levels / max(levels.max(), 1))).astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("L")
