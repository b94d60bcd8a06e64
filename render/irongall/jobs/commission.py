"""A resolved recipe, with its name and how the work is to be done. Commands start from one."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from irongall.core.workers import Workers, check_threads
from irongall.jobs.cautions import warn_of_a_full_disk
from irongall.jobs.cluster import connect
from irongall.jobs.estimate import Estimate
from irongall.jobs.output import Output
from irongall.jobs.products import Product
from irongall.jobs.progress import Studio
from irongall.recipe.merge import Stack
from irongall.recipe.resolve import amend, resolve
from irongall.recipe.schema import Recipe
from irongall.recipe.sources import Source, artwork_name, open_recipe

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Commission:
    name: str
    recipe: Recipe
    stack: Stack = field(compare=False)  # that it was resolved from
    threads: int | None
    shows_progress: bool
    cluster: str | None

    @classmethod
    def open(
        cls,
        name: PathLike,
        options: Iterable[Source],
        threads: int | None,
        shows_progress: bool,
        cluster: str | None,
    ) -> Self:
        check_threads(threads)
        source, path = open_recipe(os.fspath(name))
        stack = Stack(source, options)
        recipe = resolve(stack)
        return cls(artwork_name(source, path), recipe, stack, threads, shows_progress, cluster)

    def amended(self, table: str, options: Iterable[Source]) -> Self:
        return replace(self, recipe=amend(self.recipe, table, options))

    def output(self, path: PathLike | None, suffixes: tuple[str, ...]) -> Output:
        given = None if path is None else os.fspath(path)
        return Output.choose(given, f"{self.name}-{self.recipe.seed}", suffixes)

    def output_of(self, product: Product, path: PathLike | None) -> Output:
        return self.output(path, product.suffixes(self.recipe))

    @contextmanager
    def studio(self) -> Iterator[Studio]:
        with self.stack.blaming(), Workers(self.threads) as workers:
            joining = connect(self.cluster, workers.threads) if self.cluster else nullcontext()
            with joining as cluster:
                yield Studio(workers, self.shows_progress, cluster)

    def make(self, product: Product, path: PathLike | None) -> Path:
        output = self.output_of(product, path)
        with self.studio() as studio:
            return output.make(self.recipe, product.write, studio)

    def estimate(self, product: Product, output: Output) -> Estimate:
        with self.studio() as studio:
            cost = product.estimate(self.recipe, output.suffix, studio)
        warn_of_a_full_disk(output.path, cost.file_bytes)
        return cost
