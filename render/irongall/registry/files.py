"""Plugin files, which the person who runs a command names. A recipe never does."""

import hashlib
import importlib.util
import linecache
import sys
import traceback
from pathlib import Path
from types import ModuleType

from irongall.core.errors import InputError, IrongallError
from irongall.registry import plugins
from irongall.registry.plugins import PLUGINS, Origin

MAX_BYTES = 4 << 20
_MOST_LINES = 12  # Of an error's own text. The compiler's can run to pages.

FILES: dict[Path, Origin] = {}  # Those that have been run, as each was last.


def run_file(path: Path) -> None:
    """Run a file that calls `irongall.register`, unless it has been run as it now is.

    Raises InputError, and then what it registered before still stands.
    """
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the plugin {path}: {cause}.") from None
    if len(content) > MAX_BYTES or path.suffix.lower() in (".toml", ".ipynb"):
        raise InputError(f"{path} is no plugin. Give a Python file of up to {MAX_BYTES >> 20} MiB.")
    if (folder := str(path.parent.absolute())) not in sys.path:
        sys.path.append(folder)  # As a script can, it may import the files beside it.
    run_content(path, content)


def run_content(path: Path, content: bytes) -> None:
    """Run what a plugin file holds. The file itself may be on another machine."""
    earlier = FILES.get(path)
    in_force = [each for each in PLUGINS.values() if each.origin is earlier]
    if earlier and earlier.content == content and earlier.names == {e[:2] for e in in_force}:
        return
    before, module = dict(PLUGINS), _module_for(path)
    try:
        source = importlib.util.decode_source(content)
        origin = Origin(
            path.name, hashlib.sha256(source.encode()).hexdigest(), path, content, set()
        )
        # With no time of change, Python keeps these lines and does not look for the file.
        linecache.cache[str(path)] = (len(source), None, source.splitlines(True), str(path))
        with plugins.registering_from(origin):
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        plugins.restore(before)
        raise InputError(_described(error, {str(path)}) or f"{path}: {error}") from None
    if not origin.names:
        cure = 'End it with a line such as irongall.register("thread", Thread).'
        raise InputError(f"The plugin {path} registers nothing. {cure}")
    plugins.restore({key: each for key, each in PLUGINS.items() if each.origin is not earlier})
    FILES[path] = origin


def plugin_options() -> list[str]:
    """The words with which another command would run the same files."""
    return [word for path in FILES for word in ("--plugin", str(path))]


def fault_in_plugin(error: BaseException) -> str | None:
    """An error in words, with the plugin's file and line; or None if no plugin's code raised it."""
    return _described(error, {str(each.origin.path) for each in PLUGINS.values()})


def _module_for(path: Path) -> ModuleType:
    """An empty module under a name of its own, where pydantic, numba and pickle can find it."""
    module = ModuleType(f"_irongall_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    return module


def _described(error: BaseException, files: set[str]) -> str | None:
    places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    what = str(error)
    if isinstance(error, SyntaxError):
        places, what = [*places, (str(error.filename), error.lineno)], error.msg
    if not (own := [each for each in places if each[0] in files]):
        return None
    (file, line), kind = own[-1], "" if isinstance(error, IrongallError) else type(error).__name__
    what = "\n".join(what.strip().splitlines()[:_MOST_LINES])
    code = linecache.getline(file, line or 0).strip()
    return f"{file}, line {line}: {': '.join(filter(None, (kind, what)))}\n    {code}".rstrip()
