"""The systems, layers and filters that users' code has registered."""

import functools
import hashlib
import inspect
import linecache
import re
import secrets
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from irongall import slime
from irongall.core.errors import InputError
from irongall.core.settings import canonical
from irongall.layers import LAYERS
from irongall.layers.layer import Layer
from irongall.layers.users_code import FILTERS
from irongall.sims import SYSTEMS
from irongall.sims.system import System

Role = Literal["system", "layer", "filter"]

_TABLES: dict[Role, dict[str, Any]] = {"system": SYSTEMS, "layer": LAYERS, "filter": FILTERS}
_OF_A_SYSTEM = ("steps_per_second", "exports")
_FORMS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "steps_per_second": (lambda rate: isinstance(rate, int) and rate > 0, "steps_per_second = 60"),
    "exports": (
        lambda blends: isinstance(blends, Mapping) and all(map(callable, blends.values())),
        'exports = {"position": plugin.linearly}',
    ),
    "needs": (lambda names: not isinstance(names, str), 'needs = ("position",), with the comma'),
    "measure_names": (callable, 'def measure_names(self): return ("energy",)'),
    "ends_at": (callable, "def ends_at(self): return 12.0"),
    "memory": (callable, "def memory(self): return plugin.Memory(2.0, 16)"),
}
# Built in after plugins could have taken their names. A plugin that has one keeps working.
_NEWER_THAN_PLUGINS = ("map", "text", *slime.REGISTERED)


class Origin(NamedTuple):
    """Where some code was written."""

    name: str  # of its file, with no folder
    sha256: str  # of that file or that notebook's cell
    path: Path | None = None  # if it is a file
    content: bytes | None = None  # if irongall ran it, and so another machine can
    names: set[tuple[Role, str]] | None = None  # that it registered then
    is_installed: bool = False


class Plugin(NamedTuple):
    """A system, a layer or a filter that is not built in."""

    role: Role
    name: str
    code: Any  # the class or the function
    origin: Origin
    token: str  # unique to one registration

    def record(self) -> dict[str, str]:
        """What an output says of it."""
        origin = self.origin
        return {"role": self.role, "name": self.name, "file": origin.name, "sha256": origin.sha256}

    @property
    def version(self) -> str:
        """What must not change if a job is to resume.

        Code in a script or a cell may use any value that the program has, so its file will not do.
        """
        return self.origin.sha256 if self.origin.content or self.origin.is_installed else self.token


PLUGINS: dict[tuple[Role, str], Plugin] = {}
_BUILT_IN: dict[tuple[Role, str], Any] = {}  # Those whose names plugins have taken.
_running: list[Origin] = []  # The plugin files that are being run.


def register(name: str, code: Any) -> None:
    """Add a `plugin.System`, a `plugin.Layer` or a filter function, under a name for recipes.

    One that was registered under that name before is replaced. Raises InputError.
    """
    if not (isinstance(name, str) and re.fullmatch(r"\w{1,100}", canonical(name))):
        example = 'as in irongall.register("thread", Thread)'
        raise InputError(f"register needs a name first, of letters and digits, {example}.")
    role, name = _role_of(code), canonical(name)
    if is_built_in(role, name) and name not in _NEWER_THAN_PLUGINS:
        raise InputError(f"There is a built-in {role} called {name}. Choose another name.")
    if missing := _undeclared(code):
        problem = f"{code.__name__} does not declare {' or '.join(missing)}"
        raise InputError(f"{problem}. A {role} needs {'those' if missing[1:] else 'that'}.")
    for member, (is_sound, example) in _FORMS.items():
        if role != "filter" and hasattr(code, member) and not is_sound(getattr(code, member)):
            raise InputError(f"{code.__name__}.{member} will not do. Write it as in {example}.")
    origin = _running[-1] if _running else origin_of(code)
    if origin.names is not None:
        origin.names.add((role, name))
    add(role, name, code, origin)


def add(role: Role, name: str, code: Any, origin: Origin) -> None:
    if is_built_in(role, name):
        _BUILT_IN[role, name] = _TABLES[role][name]
    _TABLES[role][name] = code
    PLUGINS[role, name] = Plugin(role, name, code, origin, secrets.token_hex(8))


def restore(wanted: Mapping[tuple[Role, str], Plugin]) -> None:
    """Leave just these registered."""
    for role, name in PLUGINS.keys() - wanted.keys():
        del PLUGINS[role, name]
        if (role, name) in _BUILT_IN:  # It keeps its place in lists.
            _TABLES[role][name] = _BUILT_IN[role, name]
        else:
            del _TABLES[role][name]
    for (role, name), each in wanted.items():
        PLUGINS[role, name], _TABLES[role][name] = each, each.code


@contextmanager
def registering_from(origin: Origin) -> Iterator[None]:
    """Take whatever is registered meanwhile to come from one file."""
    _running.append(origin)
    try:
        yield
    finally:
        _running.pop()


def is_built_in(role: Role, name: str) -> bool:
    return name in _TABLES[role] and (role, name) not in PLUGINS


def is_taken(role: Role, name: str) -> bool:
    """Whether an installed package may not have a name."""
    gives_way = is_built_in(role, name) and name in _NEWER_THAN_PLUGINS
    return name in _TABLES[role] and not gives_way


def registrations() -> tuple[str, ...]:
    """A value that changes whenever anything is registered."""
    return tuple(each.token for each in PLUGINS.values())


def origin_of(code: Any) -> Origin:
    """The file or the notebook's cell in which a class or a function was written."""
    while isinstance(code, functools.partial):
        code = code.func
    code = code if inspect.isclass(code) or hasattr(code, "__name__") else type(code)
    members = vars(code).values() if inspect.isclass(code) else [inspect.unwrap(code)]
    own = (each for each in members if getattr(each, "__module__", None) == code.__module__)
    files = (each.__code__.co_filename for each in own if inspect.isfunction(each))
    file = next(files, getattr(sys.modules.get(code.__module__), "__file__", None) or "")
    linecache.checkcache(file)
    sha256 = hashlib.sha256("".join(linecache.getlines(file)).encode()).hexdigest()
    path = Path(file)
    return Origin(path.name, sha256, path) if path.is_file() else Origin("", sha256)


def _role_of(code: Any) -> Role:
    if inspect.isclass(code) and issubclass(code, System | Layer):
        return "system" if issubclass(code, System) else "layer"
    if isinstance(code, System | Layer):
        raise InputError(f"Register the class {type(code).__name__} itself, with no brackets.")
    if inspect.isclass(code) or not callable(code):
        kinds = "a subclass of plugin.System or plugin.Layer, or a function (lines, scene)"
        raise InputError(f"{code!r:.60} cannot be registered. Give {kinds}.")
    try:
        inspect.signature(code).bind(None, None)
    except (TypeError, ValueError):
        raise InputError("A filter must take two arguments: (lines, scene).") from None
    return "filter"


def _undeclared(code: Any) -> list[str]:
    needed = _OF_A_SYSTEM if _role_of(code) == "system" else ()
    names = [name for name in needed if not hasattr(code, name)]
    return [*names, *sorted(getattr(code, "__abstractmethods__", ()))]


for _name, _code in slime.REGISTERED.items():
    _TABLES[_role_of(_code)][_name] = _code
