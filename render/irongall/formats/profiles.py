"""Color profiles: sRGB, which every picture is drawn in, and a printer's."""

import functools
import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from irongall.core import color
from irongall.core.errors import SettingError
from irongall.kernels.arrays import Bytes, Floats

_DATE = slice(24, 36)
# Relative colorimetric with black point compensation, as print shops expect by default. With no
# cache, threads can share a transform.
_MATCHING = (
    ImageCms.Intent.RELATIVE_COLORIMETRIC,
    ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
)
# As shares of the paper's own levels: how far apart the channels of a gray and of a color are,
_GRAY, _COLORED = 0.075, 0.125
# and how light a stain, faint ink and a black are.
_STAINED, _INKED, _BLACK = 0.93, 0.8, 0.14


@functools.cache
def srgb() -> bytes:
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[_DATE] = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)  # Or it would hold the present time.
    return bytes(profile)


class CmykConverter:
    """Separates colors into a printer's four inks."""

    def __init__(
        self, path: Path, *, k_only_on: str | None = None, ink_limit: float | None = None
    ) -> None:
        """Open a profile. Given the color of the paper, grays on that take black ink alone.

        `ink_limit` is the most that the four may add up to, in percent.
        """
        self.profile, self.has_limit = path.read_bytes(), ink_limit is not None
        self._most = int(2.55 * ink_limit) if ink_limit else None
        try:
            screen, press = (
                ImageCms.getOpenProfile(io.BytesIO(each)) for each in (srgb(), self.profile)
            )
            self._transform = ImageCms.buildTransform(screen, press, "RGB", "CMYK", *_MATCHING)
            back = k_only_on and ImageCms.buildTransform(press, screen, "CMYK", "RGB", *_MATCHING)
        except ImageCms.PyCMSError:
            problem = f"{path.name} is not a CMYK printer profile"
            cure = "Ask the printer for their .icc file."
            raise SettingError(("poster", "profile"), f"{problem}. {cure}") from None
        self.description = press.profile.profile_description or "A printer's profile"
        self._paper = np.rint(255 * color.rgb(k_only_on or "#ffffff")).astype(np.uint8)
        if self._paper.min() < 128:  # No gray is a darker shade of so deep a color.
            self._paper[:] = 255
        self._grays = None  # The lightness of each level of black ink alone, from 1 down.
        if back:
            ramp = np.pad(np.arange(256, dtype=np.uint8)[None, :, None], ((0, 0), (0, 0), (3, 0)))
            shown = back.apply(Image.frombytes("CMYK", (256, 1), ramp.tobytes()))
            self._grays = np.minimum.accumulate(np.asarray(shown)[0].mean(axis=1) / 255)

    def separate(self, rgb: Bytes) -> Bytes:
        """(rows, width, 4) levels for (rows, width, 3) pixels."""
        cmyk = self._by_profile(rgb)
        if self._grays is not None:
            cmyk = self._with_plain_grays(rgb, cmyk, self._grays)
        return _limited(cmyk, self._most) if self._most else cmyk

    def _by_profile(self, rgb: Bytes) -> Bytes:
        return np.asarray(self._transform.apply(Image.fromarray(rgb)))

    def _with_plain_grays(self, rgb: Bytes, cmyk: Bytes, grays: Floats) -> Bytes:
        """Whatever is the paper's color, darkened, becomes the paper's inks under black."""
        red, green, blue = np.moveaxis(rgb / self._paper.astype(np.float32), 2, 0)
        lightness = (red + green + blue) / 3
        hue = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
        share = ((_COLORED - hue) / (_COLORED - _GRAY)).clip(0, 1)
        paper = self._by_profile(self._paper[None, None])[0, 0]
        if paper.any():  # Where it is bare or nearly, it keeps the hue of its own stains.
            bare = ((lightness - _INKED) / (_STAINED - _INKED)).clip(0, 1)[..., None]
            lifted = np.rint(rgb / lightness.clip(_INKED, 1)[..., None]).clip(0, 255)
            paper = paper + bare * (
                self._by_profile(lifted.astype(np.uint8)) - paper.astype(np.float32)
            )
        levels = np.arange(256, dtype=np.float32)
        black = np.interp(lightness, grays[::-1], levels[::-1]).astype(np.float32)
        black[lightness <= max(grays[-1], _BLACK)] = 255
        plain = paper * (1 - black[..., None] / 255)
        plain[..., 3] += black
        return np.rint(cmyk + share[..., None] * (plain - cmyk)).astype(np.uint8)


def _limited(cmyk: Bytes, most: int) -> Bytes:
    """Inks that add up to no more than so many levels. Black makes up for the color taken out."""
    is_over = cmyk.sum(axis=2, dtype=np.int32) > most
    limited, over = cmyk.copy(), cmyk[is_over].astype(np.int32)
    colors = over[:, :3].sum(axis=1)
    over[:, 3] = np.minimum(over[:, 3] + (colors + over[:, 3] - most) // 4, 255)
    over[:, :3] = over[:, :3] * (most - over[:, 3:]) // colors[:, None]
    limited[is_over] = over
    return limited
