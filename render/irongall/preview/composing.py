"""Figures and shots, added and trimmed by hand."""

from collections.abc import Callable
from typing import Any, Literal

from irongall.core.errors import InputError, Key
from irongall.preview import renumbering
from irongall.preview.picking import without_cues
from irongall.preview.times import shot_starts
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import is_table
from irongall.recipe.editing.restyling import by_role, joined
from irongall.recipe.loading.sources import Table
from irongall.recipe.loading.traits import OPTION_KEYS
from irongall.recipe.tables.parts import Part
from irongall.recipe.tables.recipe import Recipe

PartsName = Literal["figures", "shots"]

PARTS_OWN_FILM = ("start", "speed", "shutter")
"""The keys of `[video]` that a part has for itself. The whole decides the rest."""

_OF_THE_PICTURE = ("maps", "sim", "camera", "sweep")
_SHORTEST_SHOT, _NEW_SHOT = 0.1, 4.0  # Seconds.


def with_part(version: DraftVersion, name: PartsName, recipe: str | None) -> DraftVersion:
    """A version with one more figure or shot, which shows a recipe or else copies the last one.

    A plain recipe first becomes the first of them.
    """
    whole = version.recipe
    if whole.parts and not getattr(whole, name):
        cure = "Save this, open the recipe that is to come first, and add this one to that."
        raise InputError(f"A recipe has figures or shots, and not both. {cure}")
    if whole.parts:
        entry = _new_entry(name, recipe, renumbering.members_of(version, (name,))[-1])
        return renumbering.with_member(version, (name,), entry)
    table = _as_a_page(version) if name == "figures" else _as_a_film(version)
    (first,) = table[name]
    return version.with_table(table | {name: [first, _new_entry(name, recipe, first)]})


def _new_entry(name: PartsName, recipe: str | None, last: Any) -> Table:
    if recipe is None:
        copied = Part.longhand(last).items()
        return {key: each for key, each in copied if key not in ("name", "box", "over")}
    return {"recipe": recipe} | ({"duration": _NEW_SHOT} if name == "shots" else {})


def trimmed(
    version: DraftVersion, index: int, end: Literal["start", "end"], by: float
) -> DraftVersion:
    """A version in which a shot starts or ends some seconds later in its own film."""
    key: Key = ("shots", index)
    if key not in version.recipe.parts:
        raise InputError("There is no such shot.")
    video = version.recipe.parts[key].video
    before = version.recipe.shots[max(index - 1, 0) : index]  # That may dissolve into this one.
    shortest = max([_SHORTEST_SHOT, *(each.dissolve for each in before)])
    if end == "end":
        duration = max(video.duration + by, shortest)
        return version.with_values([((*key, "duration"), round(duration, 2))])
    by = min(max(by, video.clock.film_time(0.0)), video.duration - shortest)
    start, duration = max(round(video.clock.time_at(by), 2), 0.0), round(video.duration - by, 2)
    return version.with_values([((*key, "video", "start"), start), ((*key, "duration"), duration)])


def past_detail(recipe: Recipe, key: Key) -> Key:
    """A key; or for one of a detail, the same key of the figure whose run that shares."""
    entry = recipe.entry(key[:2]) if key[:2] in recipe.parts else None
    if not (name := getattr(entry, "detail_of", None)):
        return key
    return ("figures", [each.name for each in recipe.figures].index(name), *key[2:])


def describe_parts(recipe: Recipe) -> list[dict[str, Any]]:
    """Each figure or shot as the page lists it. A shot has its times too."""
    starts, found = shot_starts(recipe), []
    for number, (key, part) in enumerate(recipe.parts.items()):
        entry = recipe.entry(key)
        name = getattr(entry, "name", "") or (entry.origin or "").removesuffix(".toml")
        name = "detail" if getattr(entry, "detail_of", None) else name or part.sim.kind or "card"
        found.append({"key": key, "name": name, "times": starts[number : number + 2]})
    return found


def _as_a_page(version: DraftVersion) -> Table:
    """A plain recipe as the one figure of a page, which keeps its plate, paper and medium."""

    def split(table: Table) -> tuple[Table, Table]:
        style = by_role(version.source, table)
        drawing, style["drawing"] = style["drawing"], {"use": []}
        moments = {"video": ("start", "speed"), "poster": ("at", "cut")}
        page, figure = _split_off(without_cues(table), _OF_THE_PICTURE, **moments)
        page |= {"style": joined(style)} if "style" in table else {}
        return page, figure | ({"style": drawing} if any(drawing.values()) else {})

    page, figure = _split_with_traits(version.table, split)
    return page | {"figures": [figure]}


def _as_a_film(version: DraftVersion) -> Table:
    """A plain recipe as the one shot of a film, which keeps its size, sound and fades."""

    def split(table: Table) -> tuple[Table, Table]:
        names = (*_OF_THE_PICTURE, "style", "plate")
        film, shot = _split_off(table, names, video=PARTS_OWN_FILM, poster=("at",))
        return _split_off(film, (), video=("duration",))[0], shot

    film, shot = _split_with_traits(version.table, split)
    return film | {"shots": [{"duration": version.recipe.video.duration} | shot]}


def _split_with_traits(
    table: Table, split: Callable[[Table], tuple[Table, Table]]
) -> tuple[Table, Table]:
    """The tables of a whole and of its part. Each gets every trait, with its share of the keys.

    They have one seed, and so draw the same options.
    """
    whole, part = split({name: each for name, each in table.items() if name != "traits"})
    traits: tuple[Table, Table] = {}, {}
    for name, options in table.get("traits", {}).items():
        for key, option in options.items() if is_table(options) else ():
            chance: Table = {}
            shares = option, option
            if is_table(option):
                keys, chance = _split_off(option, OPTION_KEYS)
                shares = split(keys)
            for own, share in zip(traits, shares, strict=True):
                own.setdefault(name, {})[key] = chance | share if is_table(share) else share
    return (
        (whole | {"traits": traits[0]}, part | {"traits": traits[1]})
        if traits[0]
        else (whole, part)
    )


def _split_off(
    table: Table, names: tuple[str, ...], **keys: tuple[str, ...]
) -> tuple[Table, Table]:
    """A recipe's table without some tables and some keys of others; and those."""
    left = {name: each for name, each in table.items() if name not in names}
    taken = {name: table[name] for name in names if name in table}
    for name in filter(left.__contains__, keys):
        own = left[name]
        left[name] = {key: each for key, each in own.items() if key not in keys[name]}
        taken[name] = {key: each for key, each in own.items() if key in keys[name]}
    return left, {name: each for name, each in taken.items() if each != {}}
