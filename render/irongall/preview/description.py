"""All that the page is told of the open recipe, whenever that changes."""

from typing import Any

from irongall.core.errors import Key
from irongall.preview import composing, controls, dropping, picking, seeding, varying
from irongall.preview.actions import Actions
from irongall.preview.export_request import describe_formats
from irongall.preview.handwork import to_keep
from irongall.preview.pointer import perspective_layer
from irongall.preview.sound import soundtrack_of
from irongall.recipe.editing.restyling import ROLES
from irongall.recipe.loading import library
from irongall.recipe.tables.video import Soundtrack, Video

_SOUND_STEPS = 64


def describe(actions: Actions, focus: Key) -> dict[str, Any]:
    file, draft = actions.file, actions.file.draft
    recipe = draft.now.recipe
    track = soundtrack_of(recipe)
    return {
        "name": file.name,
        "argument": file.argument,
        "own": file.is_own,
        "changed": draft.is_changed,
        "can_undo": draft.can_undo,
        "can_redo": draft.can_redo,
        "seed": str(recipe.seed),
        "recipes": [*actions.own_visited, *library.bundled("recipes")],
        **{
            role: picking.menu(draft, role, picking.suited(draft.now, role, focus), focus)
            for role in ROLES
        },
        "focus": focus,
        "parts": composing.describe_parts(recipe),
        "traits": seeding.describe_traits(draft.now, actions.locks),
        "lanes": list(varying.lanes(recipe, focus)),
        "sound": track and _describe_sound(recipe.video, track),
        "largest_file": dropping.MAX_BYTES,
        "formats": describe_formats(recipe),
        "film": [recipe.video.start, recipe.video.end],
        "poster": {
            "at": recipe.poster.at,
            "size": recipe.poster_size,
            "dpi": recipe.poster.dpi,
        },
        "handling": recipe.sim.pointer_uses._asdict(),
        "orbits": bool(perspective_layer(recipe)),
        "transparent": recipe.is_transparent,
        "can_keep": bool(to_keep(recipe)),
        "controls": controls.describe(draft, focus),
    }


def _describe_sound(video: Video, track: Soundtrack) -> dict[str, Any]:
    """Which track it is, and the playhead's time at even steps through the film."""
    films = (video.duration * step / _SOUND_STEPS for step in range(_SOUND_STEPS + 1))
    timing = {"offset": video.offset, "duration": video.duration}
    return {
        "name": track.name,
        "sha256": track.sha256,
        **timing,
        "times": [*map(video.clock.time_at, films)],
    }
