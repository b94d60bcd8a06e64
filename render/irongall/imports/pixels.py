"""An image as the planes that a map keeps of it."""

import io
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageCms

from irongall.core.errors import SettingError
from irongall.imports.images import opened
from irongall.kernels.arrays import Bytes

MAP_SIDE = 2048  # Cells of 0.29 mm along an A2 sheet.
_COLOR_SIDE = 512  # For a photograph. The eye takes detail from its gray, as JPEG assumes too.
_LEAST_TINT = 4  # Levels between channels, below which an image is gray.


@dataclass(frozen=True, eq=False)
class Pixels:
    """Planes of bytes, with rows from the top."""

    gray: Bytes  # from 0 for black
    alpha: Bytes | None  # None if it is opaque
    colors: Bytes | None  # (rows, columns, 3) sRGB, perhaps coarser; None if it is gray


def pixels_of_image(content: bytes) -> Pixels:
    """Raises SettingError for a file that is not an image, or that shows nothing."""
    pixels = pixels_of(opened(content))
    if is_blank(pixels):
        raise SettingError(("image",), "it is one flat color, or all transparent. Give another.")
    return pixels


def pixels_of(image: Image.Image) -> Pixels:
    """The planes of an RGBA image."""
    profile, image = image.info.get("icc_profile"), _shrunk(image, MAP_SIDE)
    alpha = np.array(image.getchannel("A"))
    rgb = Image.fromarray(np.where(alpha[..., None] > 0, np.array(image)[..., :3], np.uint8(255)))
    gray, side = np.array(rgb.convert("L")), _COLOR_SIDE
    if not is_photograph(gray, alpha):  # Any color is then as much a part of the figure as black.
        gray, side = np.array(rgb).min(axis=2), MAP_SIDE // 2
    colors = np.array(_in_srgb(_shrunk(rgb, side), profile))
    has_color = np.ptp(colors, axis=2).max() >= _LEAST_TINT
    return Pixels(gray, alpha if alpha.min() < 255 else None, colors if has_color else None)


def is_blank(pixels: Pixels) -> bool:
    return not np.ptp(pixels.gray) and (pixels.alpha is None or not pixels.alpha.any())


def is_photograph(gray: Bytes, alpha: Bytes | None) -> bool:
    """Whether an image has all manner of tones, and not a few flat ones with soft edges."""
    shown = gray.ravel() if alpha is None else gray[alpha >= max(alpha.max() // 2, 1)]
    levels = np.bincount(shown, minlength=256)
    low, high = np.searchsorted(levels.cumsum(), np.array([0.005, 0.995]) * len(shown)).tolist()
    stretched = np.clip((np.arange(256) - low) * 63 // max(high - low, 1), 0, 63)
    counts = np.bincount(stretched, levels, minlength=64)
    # The commonest tone may be a backdrop. A light one may be paper, which is never quite even.
    commonest = int(counts.argmax())
    is_on_paper = commonest > 44
    counts[slice(commonest - 7, None) if is_on_paper else commonest] = 0
    others = np.sort(counts)[::-1]
    return bool(others[3:].sum() > max(0.45 * others.sum() * is_on_paper, 0.08 * len(shown)))


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    factor = min(side / max(image.size), 1)
    width, height = (max(round(each * factor), 2) for each in image.size)
    return image.resize((width, height), Image.Resampling.BICUBIC)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Colors as their profile means them. One that is damaged or not for RGB is passed over."""
    with suppress(ImageCms.PyCMSError):
        if profile:
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb) or image
    return image
