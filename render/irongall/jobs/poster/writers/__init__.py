"""Marks on a sheet, as a file in each of the still formats."""

from irongall.core import color
from irongall.core.log import logger
from irongall.jobs.execution.context import JobContext
from irongall.jobs.poster.writers.base import JPEG, TIFF, VECTOR, PosterWriter
from irongall.jobs.poster.writers.image import ImageWriter
from irongall.jobs.poster.writers.plot import PlotWriter
from irongall.jobs.poster.writers.separations import SeparationsWriter
from irongall.jobs.poster.writers.vector import VectorWriter
from irongall.recipe.tables.recipe import Recipe

POSTER_SUFFIXES = (".png", *TIFF, *JPEG, *VECTOR)


def poster_suffixes(recipe: Recipe) -> tuple[str, ...]:
    """The formats that a recipe's poster can have, the usual one first. "" is a folder."""
    poster = recipe.poster
    if poster.separations:
        return (".png", "", ".pdf") if poster.proof else ("", ".pdf", ".png")
    usual = ".tif" if poster.profile else ".png"
    if poster.plotter:
        usual = ".png" if poster.proof else ".svg"
    return tuple(dict.fromkeys((usual, *POSTER_SUFFIXES)))


def writer_for(recipe: Recipe, suffix: str, context: JobContext) -> PosterWriter:
    """The writer of a format. It says which of the recipe's choices that cannot follow."""
    poster = recipe.poster
    kind: type[PosterWriter] = VectorWriter if suffix in VECTOR else ImageWriter
    if poster.separations:
        kind = SeparationsWriter
    elif poster.plotter and (suffix == ".svg" or (suffix == ".png" and poster.proof)):
        kind = PlotWriter
    writer = kind(recipe, suffix, context)
    is_cmyk, is_plot = bool(writer.cmyk), kind is PlotWriter
    is_spot = bool(poster.inks) and suffix == ".pdf"
    for_cmyk = poster.k_only or poster.ink_limit
    for is_unmet, notice in (
        (poster.crop, "This is a proof of one region. For the whole, --set poster.crop=false."),
        (
            poster.profile and not is_cmyk,
            "Only a TIFF or a PDF of the picture uses a printer's profile.",
        ),
        (
            for_cmyk and is_spot,
            "Named inks make spot colors, so --k-only and --ink-limit change nothing.",
        ),
        (
            for_cmyk and not (is_spot or is_cmyk),
            "--k-only and --ink-limit need --profile, and a TIFF or a PDF.",
        ),
        (
            (poster.inks or poster.separations)
            and not is_plot
            and color.is_dark(writer.paper.color),
            "The theme's paper is dark and is not printed, so this needs dark stock and opaque, "
            "lighter inks. For white paper, add --style ink.",
        ),
        (
            poster.plotter and not is_plot,
            "Only an SVG is made for a plotter, so this file shows the whole picture. "
            "To see what the pens will draw, make a PNG with --proof.",
        ),
        (
            poster.proof and not (poster.plotter or poster.separations),
            "--proof needs --plotter or --separations, so this file shows the whole picture.",
        ),
        (
            poster.unmixed and not (poster.inks or is_plot),
            "--unmixed needs --inks.",
        ),
        (
            poster.paths and kind is not VectorWriter and not is_plot,
            "This file has no paths, so --paths changes nothing.",
        ),
        (
            (poster.screen != "none" or poster.trap) and not poster.separations,
            "--screen and --trap need --separations.",
        ),
        (
            poster.knockout and not (poster.separations or is_spot),
            "--knockout needs --separations, or --inks and a PDF.",
        ),
        (
            poster.depth > writer.depth,
            "Only a PNG or an RGB TIFF takes 16 bits a channel, so this file has 8.",
        ),
    ):
        if is_unmet:
            logger.info(notice)
    if poster.unmixed and poster.inks and not writer.paper.transparent:
        for name, ink in poster.inks.items():
            if color.distance(ink, writer.paper.color) <= color.ALIKE:
                notice = "The ink %s is so like the paper that what it draws will hardly show. %s"
                logger.warning(notice, name, "Take it out, or use a theme with other paper.")
    return writer
