"""Media: what becomes of ink when it meets the paper."""

from irongall.core.medium import NO_MEDIUM, Medium
from irongall.paint.media.base import NoMedium
from irongall.paint.media.glow import Glow
from irongall.paint.media.letterpress import Letterpress
from irongall.paint.media.pen import Pen
from irongall.paint.media.riso import Riso
from irongall.paint.media.sunprint import Sunprint
from irongall.paint.media.wash import Wash

MEDIA: dict[str, type[Medium]] = {
    NO_MEDIUM: NoMedium,
    "pen": Pen,
    "letterpress": Letterpress,
    "riso": Riso,
    "wash": Wash,
    "sunprint": Sunprint,
    "glow": Glow,
}
Medium.classes_by_kind = MEDIA
