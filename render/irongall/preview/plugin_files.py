"""The plugin files of a preview, which are run again whenever they are saved."""

from collections.abc import Callable

from irongall.core.errors import InputError
from irongall.preview.recipe_file import signature_of
from irongall.registry import plugins
from irongall.registry.files import FILES, fault_in_plugin, run_file


class PluginFiles:
    """Watches the files that `--plugin` named."""

    def __init__(self) -> None:
        self.fault: str | None = None  # why one, as it now is, cannot be used
        self._seen = {path: signature_of(path) for path in FILES}

    def refresh(self, adopt: Callable[[], None]) -> bool:
        """Run those that have changed. Returns whether any had.

        `adopt` rebuilds the recipe from the new code. If it refuses, the old code stays in force.
        """
        seen, self._seen = self._seen, {path: signature_of(path) for path in self._seen}
        if seen == self._seen:
            return False
        before, files = dict(plugins.PLUGINS), dict(FILES)
        try:
            for path in self._seen:
                run_file(path)
            adopt()
            self.fault = None
        except Exception as error:
            is_explained = isinstance(error, InputError)
            self.fault = str(error) if is_explained else fault_in_plugin(error) or repr(error)
            plugins.restore(before)
            FILES.update(files)
        return True
