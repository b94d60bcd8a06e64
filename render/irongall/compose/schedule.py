"""Which of a recipe's parts show at a time, at what times of their own, and how strongly."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from irongall.core.animation import Instant, eased
from irongall.core.errors import Key
from irongall.core.settings import MAX_TIME
from irongall.recipe.tables.recipe import Recipe

_ROUNDING = 1e-7  # Seconds. A frame that falls on a cut belongs to the later shot.


class Showing(NamedTuple):
    """A part's share of a page that parts fill."""

    key: Key
    time: float  # its own
    weight: float
    is_blank: bool = False  # whether only its paper shows


class Schedule:
    """The times of a recipe's figures or shots. The recipe's own time is that of its film."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._parts = recipe, list(recipe.parts.items())
        lengths = (part.video.duration for _, part in self._parts)
        self._starts = [0.0, *accumulate(lengths)] if recipe.shots else []
        self._rate = float(recipe.video.rate)
        self._has_shutter = any(each.video.shutter for _, each in recipe.with_all_parts())

    @property
    def end(self) -> float:
        """When the last shot is over. In a longer film it runs on."""
        return self._starts[-1]

    def times(self, time: float, *, is_still: bool) -> dict[Key, float]:
        """The simulated time of each part that is drawn. In a still, figures have their own."""
        recipe = self._recipe
        if recipe.is_filled_by_parts:
            return {each.key: each.time for each in self.showing(time) if not each.is_blank}
        if not is_still:
            return {key: recipe.video.same_moment(part.video, time) for key, part in self._parts}
        share = time / recipe.poster.at if time < recipe.poster.at else 1.0
        return {key: share * part.poster.at for key, part in self._parts}

    def showing(self, time: float) -> list[Showing]:
        """What fills the page at a time. The weights come to 1."""
        if not self._recipe.shots:
            return [Showing(self._parts[0][0], time, 1.0)]
        return [each for each in self._shots_at(time) if each.weight > _ROUNDING]

    def foremost(self, time: float) -> Showing:
        """The part that shows most at a time, or whose paper does if none shows."""
        return max(self.showing(time), key=lambda each: (not each.is_blank, each.weight))

    def leading(self, time: float) -> tuple[Recipe, float]:
        """The recipe whose paper the page has at a time, with its own time then."""
        if not self._recipe.is_filled_by_parts:
            return self._recipe, time
        key, own_time, *_ = self.foremost(time)
        return Schedule(self._recipe.parts[key]).leading(own_time)

    def _shots_at(self, time: float) -> Iterator[Showing]:
        shots, starts, now = self._recipe.shots, self._starts, time
        if self._has_shutter and isinstance(time, Instant):  # No frame is blurred across a cut.
            now += round(time.film * self._rate) / self._rate - time.film
        index = min(max(bisect_right(starts, now + _ROUNDING) - 1, 0), len(shots) - 1)
        since, left = now - starts[index], starts[index + 1] - now

        def shot(place: int, weight: float, shown: float = 1.0) -> Iterator[Showing]:
            key, part = self._parts[place]
            own = part.video.clock.instant_at(time - starts[place])
            own = Instant(min(max(own, 0.0), MAX_TIME), own.film)
            shown *= part.video.shown((now - starts[place]) * self._rate, self._rate)
            yield Showing(key, own, weight * shown)
            yield Showing(key, own, weight * (1 - shown), is_blank=True)

        dissolve, fade_in = (shots[index - 1].dissolve, shots[index - 1].fade) if index else (0, 0)
        fade_out, has_next = shots[index].fade, index + 1 < len(shots)
        shown = eased(since, fade_in / 2) * eased(left, fade_out / 2 if has_next else fade_out)
        own = eased(since, dissolve)
        # What a fade leaves is paper, which itself turns from one shot's into the next's.
        earlier = (1 - shown) * (1 - eased(since + fade_in / 2, fade_in))
        later = (1 - shown) * (1 - eased(left + fade_out / 2, fade_out)) * has_next
        if index:
            yield from shot(index - 1, 1 - own)
            yield from shot(index - 1, own * earlier, shown=0)
        yield from shot(index, own * shown)
        yield from shot(index, own * (1 - shown - earlier - later), shown=0)
        if has_next:
            yield from shot(index + 1, own * later, shown=0)
