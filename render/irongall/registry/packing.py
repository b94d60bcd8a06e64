"""A plugin packed for another process, which may be on another machine."""

import pickle
import platform
import sys
import threading
from typing import Any, NamedTuple

import cloudpickle

from irongall.core.errors import InputError, WorkError
from irongall.registry.files import run_content
from irongall.registry.installed import load_installed
from irongall.registry.plugins import PLUGINS, Origin, Plugin, Role, add, origin_of

_registering = threading.Lock()  # A worker's threads each unpack their own recipe.


class PackedPlugin(NamedTuple):
    """A plugin file goes as its text, and a script's class as a pickle. A package must be there."""

    role: Role
    name: str
    origin: Origin
    pickled: bytes | None

    @classmethod
    def of(cls, plugin: Plugin) -> "PackedPlugin":
        role, name, code, origin, _ = plugin
        if origin.content or origin.is_installed:
            return cls(role, name, origin, None)
        try:
            return cls(role, name, origin, cloudpickle.dumps(code))
        except (pickle.PicklingError, TypeError) as error:
            cure = 'Put it in a file of its own, and load with plugins="FILE".'
            problem = f"The {role} {name} cannot be sent to another process: {error}"
            raise InputError(f"{problem}. {cure}") from None

    def register(self) -> None:
        role, name, origin, pickled = self
        with _registering:
            load_installed()
            if pickled:
                code = pickle.loads(pickled)
                # What lies in a module went only by its name, and is whatever this machine has.
                add(role, name, code, origin_of(code) if _lies_in_a_module(code) else origin)
            elif origin.content and origin.path:
                run_content(origin.path, origin.content)
        if (role, name) not in PLUGINS or PLUGINS[role, name].origin.sha256 != origin.sha256:
            raise WorkError(
                f"The worker on {platform.node()} lacks the {role} {name}, or has another version "
                "of it. Install the same plugins on every machine."
            )


def _lies_in_a_module(code: Any) -> bool:
    module = sys.modules.get(code.__module__) if code.__module__ != "__main__" else None
    return getattr(module, getattr(code, "__name__", ""), None) is code
