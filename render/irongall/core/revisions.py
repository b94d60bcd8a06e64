"""Revisions: how a released system or layer improves while old recipes keep their artwork."""

import inspect
from typing import Annotated, Any, ClassVar, Self

from irongall.core.errors import SettingError
from irongall.core.settings import IS_HIDDEN, Section, setting


class Revised(Section):
    """A section whose `revision` picks the class that does the work.

    A class is revision 1 of its kind. `class Better(Original, revision=2)` adds the next, which may
    change any method, key or default. A recipe that names no revision means 1, for ever.
    """

    revisions: ClassVar[dict[int, Any]] = {}  # The classes of one kind share this.

    kind: str = setting("", "Which of its family this is.")
    revision: Annotated[int, IS_HIDDEN] = setting(
        1, "Which revision of it to use. One that is released never changes.", ge=1
    )

    def __init_subclass__(cls, revision: int = 1, **options: Any) -> None:
        super().__init_subclass__(**options)
        if revision == 1:
            cls.revisions = {}
        elif revision - 1 not in cls.revisions or inspect.isabstract(cls.revisions[1]):
            raise TypeError(f"Revision {revision} must be a subclass of an earlier revision.")
        elif cls.revisions.get(revision, cls).__name__ != cls.__name__:  # A cell may run twice.
            raise TypeError(f"There is a revision {revision} already. Take the next number.")
        cls.revisions[revision] = cls

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith("irongall.")

    @classmethod
    def at_revision(cls, revision: int, kind: str) -> type[Self]:
        """The class of a revision. Raises SettingError if it is a later one than there is."""
        if revision not in cls.revisions:
            problem = f"this irongall knows {kind} up to revision {max(cls.revisions)}"
            raise SettingError(("revision",), f"{problem}. Upgrade irongall, or leave it out.")
        return cls.revisions[revision]

    @classmethod
    def naming_latest(cls) -> dict[str, int]:
        """The keys with which a new table asks for the latest revision. For 1 it needs none."""
        return {"revision": max(cls.revisions)} if len(cls.revisions) > 1 else {}


def revisions_of(section: type[Section]) -> dict[int, type[Section]]:
    """Every revision of a section by its number, if it has revisions; or else only itself."""
    return section.revisions if issubclass(section, Revised) else {1: section}
