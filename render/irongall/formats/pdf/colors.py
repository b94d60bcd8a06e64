"""The three ways that a PDF gives its colors: in sRGB, in CMYK, or as named spot inks."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import numpy as np

from irongall.core import color
from irongall.formats import profiles
from irongall.formats.pdf.objects import PROFILE, ObjectFile, as_name, as_text
from irongall.kernels.arrays import Bytes, Floats

REGISTRATION = -1
"""In place of a path's color: every ink at full strength."""

_PROFILED = f"[/ICCBased {PROFILE} 0 R]"


class Colors(ABC):
    """A way to give colors. Each attribute is a part of the PDF's own syntax."""

    image_space: str
    spaces: str  # among a page's resources
    blending: str  # in a page's transparency group
    states = ""  # graphics states, beyond the usual ones
    for_images = ""  # operators that go before each
    intent = ""  # in the catalog
    multiplies_groups = True  # whether strokes that overprint do so together, by a blend mode

    def declare(self, objects: ObjectFile) -> None:
        """Write the objects that those attributes refer to."""
        objects.stream("/N 3", [profiles.srgb()], PROFILE)

    @abstractmethod
    def operators(self, code: int, *, is_type: bool) -> str:
        """What sets a 0xRRGGBB color for filling, and unless it is for type, for stroking."""

    @abstractmethod
    def pixels(self, rgb: Bytes) -> Bytes:
        """An image's pixels, in `image_space`."""


class Srgb(Colors):
    """Colors as they are."""

    image_space, spaces, blending = _PROFILED, f"/DefaultRGB{_PROFILED}", f"/CS{_PROFILED}"

    def operators(self, code: int, *, is_type: bool) -> str:
        rgb = _numbers(level / 255 for level in code.to_bytes(3))
        return f"{rgb} rg " if is_type else f"{rgb} rg {rgb} RG "

    def pixels(self, rgb: Bytes) -> Bytes:
        return rgb


class _ForPress(Colors):
    """What CMYK and spot colors share: an output intent, and the registration color."""

    def __init__(self, cmyk: profiles.CmykConverter | None) -> None:
        self._cmyk = cmyk
        # The space in which a viewer shows a spot ink.
        self._alternate = "/DeviceCMYK" if cmyk else _PROFILED
        self._bare, black = ("0 0 0 0", "1 1 1 1") if cmyk else ("1 1 1", "0 0 0")
        self.spaces = f"/all{self._separation('/All', black)}"
        self.blending = "/CS/DeviceCMYK" if cmyk else ""
        if cmyk:
            condition = f"/OutputConditionIdentifier(Custom)/Info{as_text(cmyk.description)}"
            entries = f"/Type/OutputIntent/S/GTS_PDFX{condition}/DestOutputProfile {PROFILE} 0 R"
            self.intent = f"/OutputIntents[<<{entries}>>]"
        self._known = functools.cache(self._for_color)

    def declare(self, objects: ObjectFile) -> None:
        if self._cmyk:
            objects.stream("/N 4", [self._cmyk.profile], PROFILE)
        else:
            super().declare(objects)

    def operators(self, code: int, *, is_type: bool) -> str:
        return "/all cs 1 scn " if code == REGISTRATION else self._known(code, is_type)

    @abstractmethod
    def _for_color(self, code: int, is_type: bool) -> str: ...

    def _separation(self, name: str, full: str) -> str:
        tints = f"<</FunctionType 2/Domain[0 1]/N 1/C0[{self._bare}]/C1[{full}]>>"
        return f"[/Separation{name}{self._alternate}{tints}]"


class Cmyk(_ForPress):
    """Colors converted through a printer's profile."""

    image_space = "/DeviceCMYK"
    states = "/onto<</OP true/op true/OPM 1>>/through<</OP false/op false>>"

    def __init__(self, cmyk: profiles.CmykConverter) -> None:
        super().__init__(cmyk)
        self._convert, self._has_limit = cmyk.separate, cmyk.has_limit

    def pixels(self, rgb: Bytes) -> Bytes:
        return self._convert(rgb)

    def _for_color(self, code: int, is_type: bool) -> str:
        levels = self._convert(_pixel(code))[0, 0]
        # Solid black overprints, so that a slip shows no paper around it. Strokes may lie on other
        # inks, where that would pass a limit.
        is_black = levels.tolist() == [0, 0, 0, 255] and (is_type or not self._has_limit)
        cmyk = _numbers(levels / 255)
        return f"{cmyk} k {cmyk} K /{'onto' if is_black else 'through'} gs "


class Spots(_ForPress):
    """Colors as tints of named inks."""

    states = "/normal<</BM/Normal>>"
    multiplies_groups = False

    def __init__(
        self,
        inks: dict[str, str],
        amounts: Callable[[Floats], Floats],
        cmyk: profiles.CmykConverter | None,
        *,
        knocks_out: bool,
    ) -> None:
        """`inks` gives each one's color, and `amounts` their (n, inks) tints for (n, 3) colors."""
        super().__init__(cmyk)
        self._names, self._amounts, self._knocks_out = list(map(as_name, inks)), amounts, knocks_out
        self.for_images = "" if knocks_out else "/overprint gs "
        own = np.array([[color.rgb(each) for each in inks.values()]])
        self._full = cmyk.separate(np.rint(255 * own).astype(np.uint8))[0] / 255 if cmyk else own[0]

    def declare(self, objects: ObjectFile) -> None:
        super().declare(objects)
        alone = [
            objects.put(self._separation(name, _numbers(full)))
            for name, full in zip(self._names, self._full, strict=True)
        ]
        inks, channels = self._full.shape
        entries = f"/FunctionType 4/Domain[{'0 1 ' * inks}]/Range[{'0 1 ' * channels}]"
        mixing = objects.stream(entries, [self._mixing().encode()])
        colorants = "".join(f"{name} {n} 0 R" for name, n in zip(self._names, alone, strict=True))
        space = f"/DeviceN[{''.join(self._names)}]{self._alternate} {mixing} 0 R"
        self.image_space = f" {objects.put(f'[{space}<</Colorants<<{colorants}>>>>]')} 0 R"
        self.spaces += f"/inks{self.image_space}"
        self.spaces += "".join(f"/ink{ink} {number} 0 R" for ink, number in enumerate(alone))

    def pixels(self, rgb: Bytes) -> Bytes:
        tints = self._amounts(rgb.reshape(-1, 3) * np.float32(1 / 255))
        return np.rint(255 * tints).astype(np.uint8).reshape(*rgb.shape[:2], -1)

    def _for_color(self, code: int, is_type: bool) -> str:
        tints = self._amounts(_pixel(code)[0] / 255)[0]
        used = np.flatnonzero(tints)
        space, own = (f"/ink{used[0]}", tints[used]) if len(used) == 1 else ("/inks", tints)
        # Multiplying adds a tint to each ink and leaves the others, as overprinting does.
        blend = "/overprint" if len(used) and not self._knocks_out else "/normal"
        return f"{space} cs {space} CS {_numbers(own)} scn {_numbers(own)} SCN {blend} gs "

    def _mixing(self) -> str:
        """A PostScript function from tints to how they look: each ink takes its share of light."""
        inks, channels = self._full.shape
        takes = self._full if self._cmyk else 1 - self._full
        words = []
        for channel in range(channels):
            words.append("1")
            for ink in range(inks):
                words.append(
                    f"{inks - ink + channel} index {takes[ink, channel]:.4f} mul 1 exch sub mul"
                )
            words.append("1 exch sub" if self._cmyk else "")
        return f"{{{' '.join(words)} {inks + channels} {channels} roll {'pop ' * inks}}}"


def _pixel(code: int) -> Bytes:
    return np.frombuffer(code.to_bytes(3), np.uint8).reshape(1, 1, 3)


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{each:.3f}" for each in values)
