"""What a release freezes, as today's code gives it. tests/release/frozen/ holds what it gave."""

import hashlib
import inspect
import json
import math
import re
import tomllib
from typing import Literal, NamedTuple, get_args, get_origin

import click
import numpy as np

import irongall
import irongall.plugin
from helpers import ROOT
from irongall.cli import irongall as commands
from irongall.core.memory import PastStep
from irongall.core.page import Box, View
from irongall.core.revisions import revisions_of
from irongall.core.settings import Section, hints, sections_in
from irongall.core.snapshot import Snapshot
from irongall.kernels.exact import unit_vectors
from irongall.layers.inks import Inks
from irongall.recipe.loading.draws import CHOICE_KEYS, RANGE_KEYS, SPREADS
from irongall.recipe.loading.library import bundled
from irongall.recipe.loading.traits import OPTION_KEYS
from irongall.recipe.loading.values import can_animate, limits_of
from irongall.recipe.tables.declarations import own_keys, tables
from irongall.registry.installed import load_installed

FROZEN = ROOT / "tests" / "release" / "frozen"
MODES = tomllib.loads((FROZEN / "modes.toml").read_text(encoding="utf-8"))
PICTURES = sorted((FROZEN / "pictures").glob("*.toml"))
PICTURE_SIZE = (256, 192)

# Long enough for chaos, where a system has any, and for a rattleback's reversal.
_SECONDS = {"pendulum": 120, "dipoles": 25, "gravity": 25}
_USUAL_SECONDS = 8
_NAMED_IN_THE_MANUAL = {
    word
    for page in ("python.md", "plugins.md")
    for code in re.findall(
        r"`([^`]+)`", (ROOT / "docs" / page).read_text(encoding="utf-8").replace("```", "`")
    )
    for word in re.findall(r"\b[a-z]\w*", code)
}
_HANDED_OVER = {
    Snapshot: ("time", "arrays", "measures"),
    View: ("points", "vectors", "world", "scale"),
    Inks: ("rgb", "palette"),
    PastStep: ("age", "note"),
    Box: ("width", "height"),
}
_HINTS = ("unit", "geometric")


def tables_of(name, **changes):
    sim = MODES[name] | changes
    sim |= {"image": str(FROZEN / sim["image"])} if "image" in sim else {}
    return {"maps": sim.pop("maps", {}), "video": sim.pop("video", {}), "sim": sim}


def mode(name, **changes):
    return irongall.load(FROZEN / "seed.toml", overrides=tables_of(name, **changes), threads=1)


def last_snapshot(name, **changes):
    return mode(name, **changes).snapshot(_SECONDS.get(MODES[name]["kind"], _USUAL_SECONDS))


def hashes():
    found = {}
    for name in MODES:
        snapshot = last_snapshot(name)
        found[name] = snapshot.measures["state_hash"]
        for precise in (False, True) if "basins" in snapshot.samplers else ():
            basins = mode(name, friction=0.15).snapshot(0).samplers["basins"]
            fates = basins(2.5 * unit_vectors(np.arange(64.0)), precise=precise)
            found[f"{name} map, precise={precise}"] = _digest(b"".join(a.tobytes() for a in fates))
    return found


class Choice(NamedTuple):
    section: type
    key: tuple
    options: tuple
    taken: object


def choices(section, key=(), *, switches=False):
    """Each choice that a section and those within it offer. `switches` adds true or false."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        # A later revision shares the choices that it does not declare anew.
        owner = type(section) if name in own_keys(type(section)) else revisions_of(type(section))[1]
        if get_origin(field.annotation) is Literal:
            yield Choice(owner, (*key, name), get_args(field.annotation), value)
        elif switches and field.annotation is bool:
            yield Choice(owner, (*key, name), (False, True), value)
        for place, inner in sections_in(value).items():
            yield from choices(inner, (*key, name, *place), switches=switches)


def surface():
    """A line for each thing that a program, or a stored recipe, may rely on."""
    load_installed()  # The slime's keys are not known until then.
    return [*_commands(), *_keys(), *_chance(), *_systems(), *_bundled(), *_python()]


def _commands():
    for name, command in commands.commands.items():
        yield f"command {name}"
        places = [each.name for each in command.params if isinstance(each, click.Argument)]
        yield from (f"command {name} argument {n} {each}" for n, each in enumerate(places))
        for option in (each for each in command.params if isinstance(each, click.Option)):
            yield from (
                f"command {name} {flag}{'' if option.is_flag else ' VALUE'}" for flag in option.opts
            )


def _keys():
    for heading, section in tables():
        for name, field in section.model_fields.items():
            default = (
                "" if field.is_required() else json.dumps(field.default, default=Section.table)
            )
            marks = (f"{each}={value}" for each in _HINTS if (value := getattr(hints(field), each)))
            yield " ".join([f"key {heading}: {name} = {default}", *marks]).strip()
            if can_animate(field):
                yield f"key {heading}: {name} may be animated"
            if {int, float} & {field.annotation, *get_args(field.annotation)}:
                yield "key {}: {} ranges from {!r} to {!r}".format(heading, name, *_range(field))
            if get_origin(field.annotation) is Literal:
                yield from (f"key {heading}: {name} may be {c}" for c in get_args(field.annotation))


def _chance():
    """The keys of traits' options and of draws, which no section declares."""
    yield from (f"key [traits.NAME.OPTION]: {name}" for name in OPTION_KEYS)
    for form, *extras in (CHOICE_KEYS, RANGE_KEYS):
        yield f"draw {form}"
        yield from (f"draw {form}: {name}" for name in extras)
    yield from (f"draw random: spread may be {name}" for name in SPREADS)


def _range(field):
    limits = limits_of(field)
    low = limits.get("ge", math.nextafter(limits["gt"], math.inf) if "gt" in limits else -math.inf)
    high = limits.get("le", math.nextafter(limits["lt"], -math.inf) if "lt" in limits else math.inf)
    return low, high


def is_widened(line, lines):
    """Whether it states a range that one of the others takes in."""

    def parts(text):
        found = re.fullmatch(r"(.* ranges from) (\S+) to (\S+)", text)
        return found and (found[1], float(found[2]), float(found[3]))

    was = parts(line)
    ranges = filter(None, map(parts, lines)) if was else ()
    return any(key == was[0] and low <= was[1] and high >= was[2] for key, low, high in ranges)


def _systems():
    for kind in sorted({each["kind"] for each in MODES.values()}):
        snapshot = mode(kind).snapshot(0)
        yield from (f"system {kind} array {name}" for name in snapshot.arrays)
        yield from (f"system {kind} measure {name}" for name in snapshot.measures)
        yield from (f"system {kind} sampler {name}" for name in snapshot.samplers)


def _bundled():
    """Comments may change, and values may not."""
    for collection in ("recipes", "styles"):
        for name, path in bundled(collection).items():
            values = json.dumps(tomllib.loads(path.read_text(encoding="utf-8")))
            yield f"bundled {collection}/{name} {_digest(values.encode())}"


def _python():
    for module in (irongall, irongall.plugin):
        for name in module.__all__:
            yield from _describe(f"python {module.__name__}.{name}", getattr(module, name))
    for handed_over, names in _HANDED_OVER.items():
        for name in set(names) & {*dir(handed_over), *inspect.get_annotations(handed_over)}:
            member = inspect.getattr_static(handed_over, name, None)
            yield from _describe(f"python {handed_over.__name__.lower()}.{name}", member)


def _describe(name, thing):
    yield name
    if inspect.isclass(thing):
        ours = [each for each in thing.__mro__ if each.__module__.startswith("irongall")]
        members = {key for each in ours for key in (*vars(each), *inspect.get_annotations(each))}
        for key in sorted(members & _NAMED_IN_THE_MANUAL):
            yield from _describe(f"{name}.{key}", inspect.getattr_static(thing, key, None))
    elif inspect.isfunction(function := getattr(thing, "py_func", thing)):
        for place, each in enumerate(inspect.signature(function).parameters.values()):
            by_place = "" if each.kind is each.KEYWORD_ONLY else f"{place}: "
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"{name}({by_place}{each.name}{default})"


def _digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


if __name__ == "__main__":
    print(json.dumps(hashes()))
