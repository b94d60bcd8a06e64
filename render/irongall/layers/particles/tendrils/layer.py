"""The tendrils' parameters, and how flow becomes weight of line."""

import math
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from irongall.core.animation import between
from irongall.core.marks import Mark, strokes
from irongall.core.memory import Memory
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.workers import Workers
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.particles.coloring import Colored, KeepsInks
from irongall.layers.particles.tendrils import ghosts
from irongall.layers.particles.tendrils.curves import blend_along, heaviest_last, trace
from irongall.layers.particles.tendrils.network import Links, gather, weigh_links
from irongall.layers.particles.tendrils.partners import Rule, find_partners
from irongall.layers.particles.tendrils.smoothing import headings, relax, straightness
from irongall.layers.particles.tendrils.thorns import thorns
from irongall.layers.pulses import Pulsing

_SAMPLES = 12  # Of the lingering window: enough that no one step's choice shows.
_FULL_VOTE = 0.6  # Of the window, or of a second if that is shorter.
_UPSTREAM_HOPS = 48
_TAPER_HOPS = 9  # A line narrows to a point over its last so many links.
_SMOOTHING_PASSES = 6
_FULL_FLOW = 110.0  # Links upstream at which a line has half its greatest weight, to the `swell`.
_WIDTH = 0.62  # Spacings that a trunk tends to, at a weight of 1.
_MOST_GAIN = 4.0  # In weight, during a morph.
_MORPH_RAMP = 1 / 6  # The share of a morph in which the lines adapt to it.
_MORPH_VOTE_POWER, _MORPH_FULL_VOTE = 0.4, 1.25
_KEPT_INK = 0.92  # Broken lines gather into fewer, so this much ink has the same contrast.
_GHOST_WIDTH = 0.4  # Of the living line's.


class Tendrils(Pulsing, Colored):
    """Lines from each magnet to the one that it points at, heavier where more of them join."""

    needs: ClassVar = ("position", "moment")
    memory_settings: ClassVar = ("reach", "alignment", "cone", "ghosts", "color_by")
    heading: ClassVar = "moment"

    width: float = setting(1.0, "Line weight. Lines scale with the spacing.", ge=0, le=50)
    swell: float = setting(0.5, "How much finer a tributary is than a trunk.", ge=0.1, le=2)
    smoothing: float = setting(1.0, "From through every magnet (0) to flowing (1).", ge=0, le=1)
    color: InkColor = setting("ink", "The ink of the trunks.")
    fine_color: InkColor = setting("wash", "The ink of the finest tributaries.")
    opacity: float = setting(0.95, "How much one stroke hides.", ge=0, le=1)
    reach: float = setting(4.0, "The longest link.", unit="spacings", ge=0.1, le=50)
    alignment: float = setting(0.85, "The least dot product of linked moments.", ge=-1, le=1)
    cone: float = setting(27.0, "How far off its axis a magnet looks.", unit="degrees", gt=0, le=85)
    linger: float = setting(
        0.6, "How long a link outlasts its match, fading.", unit="s", ge=0.05, le=10, fixed=True
    )

    thorns: float = setting(
        0.0, "Sharp spurs, and corners in place of curves.", ge=0, le=5, usual=(0, 2)
    )
    ghosts: int = setting(0, "How many of its earlier selves stay behind, fading.", ge=0, le=24)
    ghost_duration: float = setting(
        3.0, "How long a ghost lasts.", unit="s", ge=0.1, le=30, fixed=True
    )

    def memory(self) -> Memory:
        seconds = self.linger + (self.ghost_duration if self.ghosts else 0)
        return Memory(seconds, round(_SAMPLES * seconds / self.linger))

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Array:
        position, moment = snapshot["position"], snapshot["moment"]
        partners = find_partners(position, moment, self._rule(spacing), workers)
        if not self.ghosts:
            return partners
        return ghosts.pack_step(partners, snapshot, self.chosen_arrays())

    def draw(self, scene: Scene) -> list[Mark]:
        if not self.ghosts:
            return self._draw(scene, self._ink_before_morph(scene))
        marks: list[Mark] = []
        for earlier, presence in ghosts.scenes(scene, self.ghosts, self.ghost_duration):
            faded = {
                "width": self.width * _GHOST_WIDTH,
                "opacity": self.opacity * presence,
                "color": self.fine_color,
            }
            marks += self.model_copy(update=faded)._draw(earlier)
        return marks + self._draw(ghosts.present(scene), self._ink_before_morph(scene))

    def _draw(self, scene: Scene, ink: float | None = None) -> list[Mark]:
        """The lines, made heavier to have so much `ink` if that is given."""
        links, weight, point, heading = network = self._network(scene)
        if ink is not None:
            gain = min(_KEPT_INK * ink / max(network.ink, 1e-9), _MOST_GAIN)
            weight *= 1 + (gain - 1) * min(scene.morphed / _MORPH_RAMP, 1)
        tangent = heading * max(1 - self.thorns, 0)
        curves = heaviest_last(trace(links, weight, point, tangent, scene.tolerance))

        spacing = scene.spacing * scene.view.scale
        full_width = self.width * _WIDTH * spacing
        colors = self.colors(scene.snapshot[self.color_array], scene) if self.color_array else None
        lines = strokes(curves.starts, curves.point, curves.weight * full_width, self.opacity)
        if colors is None:
            marks = scene.inks.lay(lines, self.fine_color, self.color, 2 * curves.weight)
        else:
            marks = self.tinted(lines, blend_along(curves, links, colors), scene)
        if not self.thorns:
            return marks

        stem = _greatest(weight[:, 0], links.source, len(point))
        spurs = thorns(point, heading, stem, self.thorns * spacing)
        width = spurs.weight * full_width * min(4 * self.thorns, 1)
        lines = strokes(spurs.starts, spurs.point, width, self.opacity)
        if colors is None:
            return scene.inks.lay(lines, self.fine_color, self.color, 2 * stem[spurs.owner]) + marks
        return self.tinted(lines, colors[spurs.owner], scene) + marks

    def _network(self, scene: Scene) -> "_Network":
        position, moment, view = scene.snapshot["position"], scene.snapshot["moment"], scene.view
        ages, partners = zip(*(each for each in scene.past if each.age <= self.linger), strict=True)
        # A step's vote rises from nothing and returns to it, so the tally never jumps.
        # Partners change faster in a morph, so there the votes are evener and a link needs more.
        morphing = min(min(scene.morphed, 1 - scene.morphed) / _MORPH_RAMP, 1)
        peaked = between(2, _MORPH_VOTE_POWER, morphing)
        votes = np.abs(np.sin(np.pi * np.array(ages) / self.linger)) ** peaked
        rule = self._rule(scene.spacing)
        votes, full_vote = votes / votes.sum(), _FULL_VOTE / max(self.linger, 1)
        full_vote *= between(1, _MORPH_FULL_VOTE, morphing)
        links = weigh_links(np.array(partners), votes, position, moment, rule, full_vote)

        upstream = gather(links.source, links.target, links.share, len(position), _UPSTREAM_HOPS)
        flow = links.share * (upstream[links.source] + 1)
        point = relax(links, flow, view.points(position), self.smoothing, _SMOOTHING_PASSES)
        heading = headings(links, flow, point, view.vectors(moment * scene.spacing))
        # Smoothing can leave a link lying across two trunks like a rung.
        weight = self._weights(links, flow, upstream)
        weight *= straightness(links, point, heading, rule.slope)[:, None]
        return _Network(links, weight, point, heading)

    def _ink_before_morph(self, scene: Scene) -> float | None:
        """The ink that the lines are to keep through a morph, in which they are more broken."""
        if not (before := scene.before_morph):
            return None
        before = replace(before, view=scene.view)
        return self._network(ghosts.present(before) if self.ghosts else before).ink

    def _rule(self, spacing: float) -> Rule:
        return Rule(self.reach * spacing, self.alignment, math.tan(math.radians(self.cone)))

    def _weights(self, links: Links, flow: Floats, upstream: Floats) -> Floats:
        """(links, 2) weights from 0 to 1, at each link's start and end."""
        source, target, share = links
        count = len(upstream)
        ahead = gather(target, source, share, count, _TAPER_HOPS) / _TAPER_HOPS
        taper = ahead * (2 - ahead)

        def weight(flow: Floats) -> Floats:
            return (flow / (flow + _FULL_FLOW)) ** self.swell

        start = weight(share * upstream[source])
        # The main stream into a particle ends as wide as the main one out of it begins.
        onward, main = _greatest(start, source, count), _greatest(flow, target, count)
        leading = (flow / np.maximum(main[target], 0.5)) ** 2
        end = weight(flow) + (onward[target] - weight(flow)) * leading
        return np.stack([start * taper[source], end * taper[target]], axis=1)


class TendrilsInTrueInks(KeepsInks, Tendrils, revision=2):
    """Lines from each magnet to the one that it points at, heavier where more of them join."""


class _Network(NamedTuple):
    """The links, with a weight at each end; and each particle's place and heading on the page."""

    links: Links
    weight: Floats
    point: Floats
    heading: Floats

    @property
    def ink(self) -> float:
        """The sum of its links' weights times their lengths."""
        lengths = np.hypot(*(self.point[self.links.target] - self.point[self.links.source]).T)
        return float((self.weight.sum(axis=1) * lengths).sum())


def _greatest(values: Floats, particle: Integers, count: int) -> Floats:
    greatest = np.zeros(count, values.dtype)
    np.maximum.at(greatest, particle, values)
    return greatest
