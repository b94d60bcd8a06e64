"""The `irongall` command.

Commands import what they need when they run, so that `--help` does not wait for numba.
"""

import io
import logging
import signal
import sys

import click

from irongall.cli import exploring, making, previewing, reading
from irongall.core.errors import InputError, IrongallError
from irongall.core.version import VERSION

_FAILED, _BAD_INPUT, _INTERRUPTED = 1, 2, 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, prog_name="irongall")
def irongall() -> None:
    """Films and prints of physical simulations, in ink on paper.

    RECIPE is a TOML file, the name of a bundled recipe, or any file that irongall made.
    Try: irongall render whorls
    """


for _command in (
    making.render,
    making.poster,
    previewing.preview,
    exploring.explore,
    exploring.verify,
    making.data,
    reading.show,
    reading.list_,
    reading.new,
    reading.schema,
    reading.completion,
):
    irongall.add_command(_command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and turn each failure into a message and an exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A path prints as the bytes that name it, even if the terminal's code page lacks a letter.
        sys.stdout.reconfigure(
            encoding=sys.getfilesystemencoding(), errors=sys.getfilesystemencodeerrors()
        )
    for name in ("SIGTERM", "SIGHUP"):  # End as on Ctrl-C, so that staged files are removed.
        if (ending := getattr(signal, name, None)) and signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    logging.lastResort = logging.NullHandler()  # Libraries log what our own errors put better.
    logging.getLogger("irongall").handlers = [logging.StreamHandler()]
    try:
        sys.exit(irongall.main(arguments, "irongall", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _stop("Interrupted.", _INTERRUPTED)
    except IrongallError as error:
        _stop(f"Error: {error}", _BAD_INPUT if isinstance(error, InputError) else _FAILED)
    except OSError as error:
        _stop(f"Error: {error}", _FAILED)
    except MemoryError:
        _stop("Error: out of memory. Lower sim.count, the size or --threads.", _FAILED)
    except Exception as error:
        from irongall.registry.files import fault_in_plugin

        if not (fault := fault_in_plugin(error)):
            raise
        _stop(f"Error: {fault}", _FAILED)


def _stop(message: str, code: int) -> None:
    click.echo(message, err=True)
    sys.exit(code)
