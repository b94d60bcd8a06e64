"""Color profiles: sRGB, which every picture is drawn in, and a printer's."""

import functools
import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from irongall.core.errors import SettingError
from irongall.kernels.arrays import Bytes

_DATE = slice(24, 36)


@functools.cache
def srgb() -> bytes:
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[_DATE] = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)  # Or it would hold the present time.
    return bytes(profile)


class CmykConverter:
    """Separates colors into a printer's four inks."""

    def __init__(self, path: Path) -> None:
        self.profile = path.read_bytes()
        # Relative colorimetric with black point compensation, as print shops expect by default.
        flags = ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE  # for threads
        try:
            source = ImageCms.getOpenProfile(io.BytesIO(srgb()))
            target = ImageCms.getOpenProfile(io.BytesIO(self.profile))
            self._transform = ImageCms.buildTransform(
                source, target, "RGB", "CMYK", ImageCms.Intent.RELATIVE_COLORIMETRIC, flags
            )
        except ImageCms.PyCMSError:
            problem = f"{path.name} is not a CMYK printer profile"
            cure = "Ask the printer for their .icc file."
            raise SettingError(("poster", "profile"), f"{problem}. {cure}") from None

    def separate(self, rgb: Bytes) -> Bytes:
        return np.asarray(self._transform.apply(Image.fromarray(rgb)))
