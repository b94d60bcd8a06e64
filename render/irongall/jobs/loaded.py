"""A recipe that is loaded and ready for work. Commands and `Artwork` both start from one."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from irongall.core.errors import InputError
from irongall.core.log import logger
from irongall.jobs.estimate import Estimate, in_time
from irongall.jobs.execution.context import JobContext, JobOptions
from irongall.jobs.execution.disk import in_bytes, warn_of_a_full_disk
from irongall.jobs.execution.output import Output
from irongall.jobs.products import Product
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import Source, artwork_name, from_arguments, open_recipe
from irongall.recipe.loading.stack import SourceStack, from_tables
from irongall.recipe.tables.recipe import Recipe

PathLike = str | os.PathLike[str]

_UNNAMED = Path("untitled")


@dataclass(frozen=True)
class LoadedRecipe:
    """A resolved recipe with its name, its sources, and how its jobs are to be carried out."""

    name: str
    recipe: Recipe
    stack: SourceStack = field(compare=False)  # that it was resolved from
    job_options: JobOptions

    @classmethod
    def open(
        cls, name: PathLike | Mapping[str, Any], options: Iterable[Source], job_options: JobOptions
    ) -> Self:
        is_given = isinstance(name, Mapping)
        source, path = (from_tables(name), _UNNAMED) if is_given else open_recipe(os.fspath(name))  # type: ignore[arg-type]
        stack = SourceStack(source, options)
        return cls(artwork_name(source, path), resolve(stack), stack, job_options)

    def with_options(self, options: Iterable[Source]) -> Self:
        """The recipe as if it had been opened with these options too. A random seed is kept."""
        stack = self.stack.with_options(*from_arguments("", seed=self.recipe.seed), *options)
        return replace(self, recipe=resolve(stack), stack=stack)

    def warn_of_settled_traits(self) -> None:
        """Say so if other seeds would not draw its traits anew."""
        if self.recipe.traits and not self.stack.chooser.traits.options:
            cure = "For a series, use the recipe that it came from."
            logger.warning("Every seed keeps the traits that this was made with. %s", cure)

    def output(self, path: PathLike | None, suffixes: tuple[str, ...]) -> Output:
        given = None if path is None else os.fspath(path)
        output = Output.choose(given, f"{self.name}-{self.recipe.seed}", suffixes)
        is_there = given and os.path.isfile(given)  # noqa: PTH113 (pathlib's raises for a long name)
        if is_there and any(
            each.is_file() and output.path.samefile(each) for each in self.stack.files_read
        ):
            problem = (
                "the recipe reads that file, as an image or a soundtrack, and it would be lost"
            )
            raise InputError(f"Cannot write {given}: {problem}. Choose another name.")
        return output

    def output_of(self, product: Product, path: PathLike | None) -> Output:
        suffixes = product.suffixes(self.recipe)
        if str(path).endswith(("/", os.sep)) and "" not in suffixes:
            cure = "Name a file with an extension, or for a picture of each ink, add --separations."
            raise InputError(f"Cannot write {path}, which is a folder. {cure}")
        return self.output(path, suffixes)

    @contextmanager
    def context(self) -> Iterator[JobContext]:
        with self.stack.locating_errors(), self.job_options.start() as context:
            yield context

    def make(self, product: Product, path: PathLike | None) -> Path:
        output = self.output_of(product, path)
        with self.context() as context:
            return output.make(self.recipe, product.write, context)

    def estimate(self, product: Product, output: Output) -> Estimate:
        with self.context() as context:
            cost = product.estimate(self.recipe, output.suffix, context)
        warn_of_a_full_disk(output.path, cost.file_bytes)
        return cost

    def estimate_in_words(self, product: Product, path: PathLike | None, copies: int) -> str:
        output = self.output_of(product, path)
        cost = self.estimate(product, output)
        lines = [
            f"Output:    {output.path}",
            f"Time:      about {in_time(copies * cost.seconds)}",
            *([f"Memory:    about {in_bytes(cost.memory_bytes)}"] if cost.memory_bytes else []),
            f"File size: about {in_bytes(copies * cost.file_bytes)}",
        ]
        return "\n".join(lines)
