"""A poster or a film that the page asks for, and the command that would make the same."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from irongall.core.errors import InputError, dotted
from irongall.core.shell import command_line, program
from irongall.jobs.execution.output import Output
from irongall.jobs.products import FILM, POSTER, Product
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import REMOVED, differences
from irongall.recipe.editing.restyling import styles_used
from irongall.recipe.editing.writing import inline
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import from_assignment, from_option
from irongall.recipe.loading.stack import SourceStack
from irongall.recipe.tables.recipe import Recipe
from irongall.registry.files import plugin_options

ProductName = Literal["poster", "film"]


class Format(NamedTuple):
    """One kind of file that the page offers."""

    label: str
    suffix: str | None  # blank for a folder, and None for the recipe's usual one
    switches: tuple[str, ...] = ()  # the keys of `[poster]` that it turns on


FORMATS: dict[ProductName, dict[str, Format]] = {
    "poster": {
        "png": Format("PNG", ".png"),
        "tiff": Format("TIFF", ".tif"),
        "jpeg": Format("JPEG", ".jpg"),
        "pdf": Format("PDF, for a print shop", ".pdf"),
        "svg": Format("SVG", ".svg"),
        "separations": Format("Separations, a picture for each ink", "", ("separations",)),
        "separations-pdf": Format("Separations, in one PDF", ".pdf", ("separations",)),
        "separations-proof": Format("Proof of the separations", ".png", ("separations", "proof")),
        "plotter": Format("SVG for a pen plotter", ".svg", ("plotter",)),
        "plotter-proof": Format("Proof of the plot", ".png", ("plotter", "proof")),
    },
    "film": {
        "mp4": Format("MP4", ".mp4"),
        "mov": Format("ProRes, for editing", ".mov"),
        "webm": Format("WebM", ".webm"),
        "gif": Format("GIF", ".gif"),
        "webp": Format("Animated WebP", ".webp"),
        "frames": Format("A folder of frames", ""),
    },
}
_PRODUCTS = {"poster": POSTER, "film": FILM}


def describe_formats(recipe: Recipe) -> dict[str, Any]:
    """For each product, the labels of its formats, and the one that its recipe would give."""
    poster = recipe.poster
    asked = {"separations": poster.separations, "plotter": poster.plotter, "tiff": poster.profile}
    usual = {"poster": next(filter(asked.get, asked), "png"), "film": "mp4"}
    if poster.proof and (poster.separations or poster.plotter):
        usual["poster"] += "-proof"
    return {
        product: {
            "labels": {name: each.label for name, each in own.items()},
            "usual": usual[product],
        }
        for product, own in FORMATS.items()
    }


class Request(NamedTuple):
    """A file that the page wants."""

    product: ProductName
    format: str
    recipe: Recipe
    stack: SourceStack
    at: float | None  # a poster's one moment; None for a film, or if each figure has its own
    output: Output
    command: list[str] | None  # that would make the same, if any can without saving

    @classmethod
    def of(cls, product: ProductName, format: str, file: RecipeFile, at: float | None) -> "Request":
        """A blank `format` is the recipe's."""
        if format and format not in FORMATS[product]:
            raise InputError("There is no such format.")
        version = file.draft.now
        _, suffix, switches = FORMATS[product].get(format, Format("", None))
        recipe, words = version.recipe, ["render", file.argument]
        if product == "poster":
            values: dict[str, Any] = {} if at is None else {"at": at}
            words = ["poster", file.argument, *(() if at is None else ("--at", repr(at)))]
            for name in ("separations", "plotter", "proof") if format else ():
                if (wanted := name in switches) != getattr(recipe.poster, name):
                    values[name] = wanted
                    words += [f"--{name}"] if wanted else ["--set", f"poster.{name}=false"]
            recipe = version.with_poster(**values)
        usual = _PRODUCTS[product].suffixes(recipe)[0]
        output = Output.choose(
            None, f"{file.name}-{recipe.seed}", (usual if suffix is None else suffix,)
        )
        options = _options(file.draft.saved, version, ignoring_time=product == "poster")
        command = None if options is None else [*words, *options]
        return cls(product, format, recipe, version.stack, at, output, command)

    @property
    def maker(self) -> Product:
        return _PRODUCTS[self.product]

    def describe(self) -> dict[str, Any]:
        return {"product": self.product, "format": self.format, "at": self.at}

    def command_line(self, written: Path | None = None) -> str | None:
        """The command that makes it. One that has been `written` can always be made from itself."""
        verb = "poster" if self.product == "poster" else "render"
        if not (words := self.command or (written and [verb, str(written)])):
            return None
        if self.output.suffix != self.maker.suffixes(self.recipe)[0]:
            words = [*words, "-o", f"{self.output.stem}{self.output.suffix or '/'}"]
        return command_line([*program(), *words, *plugin_options()])


def _options(saved: DraftVersion, now: DraftVersion, *, ignoring_time: bool) -> list[str] | None:
    """The options that turn the saved recipe into the present one, or None if no options can."""
    styles = styles_used(now.table)
    styles = [] if styles == styles_used(saved.table) else styles
    needs_seed = saved.drew_seed or now.recipe.seed != saved.recipe.seed

    def tried(assignments: list[str]) -> dict[str, Any]:
        options = [from_option("", "style.use", styles), *map(from_assignment, assignments)]
        options.append(from_option("", "seed", now.recipe.seed))
        return resolve(SourceStack(saved.source, options)).table()

    wanted = now.recipe.table()
    assignments: list[str] = []
    try:
        for _ in range(3):  # A default may follow from a value that was changed.
            found = tried(assignments)
            changes = dict(differences(found, wanted))
            if ignoring_time:
                changes.pop(("poster", "at"), None)
            if not changes and list(found["style"]["layers"]) == list(wanted["style"]["layers"]):
                words = [word for name in styles for word in ("--style", name)]
                words += ["--seed", str(now.recipe.seed)] if needs_seed else []
                return words + [w for each in assignments for w in ("--set", each)]
            assignments += [
                f"{dotted(key)}={inline(False if value is REMOVED else value)}"
                for key, value in changes.items()
            ]
    except InputError:
        pass
    return None
