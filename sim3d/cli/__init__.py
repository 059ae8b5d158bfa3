"""The `sim3d` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import atexit
import gc
import signal
import sys
from io import TextIOWrapper

import typer

from sim3d.cli import (
    chart,
    compare,
    edit,
    export,
    importing,
    levels,
    optimise,
    replay,
    run,
    share,
    validate,
    view,
)
from sim3d.errors import printable

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(view.view)
app.command()(run.run)
app.command()(compare.compare)
app.command()(optimise.optimise)
app.command()(replay.replay)
app.command()(share.share)
app.command()(edit.edit)
app.command()(levels.check)
app.command("import")(importing.import_)
app.command()(export.export)
app.command()(chart.chart)
app.command()(validate.validate)
app.add_typer(levels.new, name="new")


@app.callback(invoke_without_command=True)
def _open_the_city(context: typer.Context) -> None:
    """A 3D city of vehicles and pedestrians. With no command, opens the four-block city."""
    if context.invoked_subcommand is None:
        view.view()


def main() -> None:
    # Python would spend a fifth of a second on collecting its modules' objects as it exits.
    atexit.register(gc.freeze)
    gc.set_threshold(20_000)  # and a tenth on scanning them as they are made
    # Being terminated or hung up on clears away unfinished files, as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # no nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    # A name that the terminal cannot show must not cost a run its summary.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    run_command()


def run_command(words: list[str] | None = None) -> None:
    """By default, the program's own arguments. It raises `SystemExit`, with 2 after a refusal."""
    try:
        app(words, prog_name="sim3d")
    except ValueError as error:  # how every layer refuses bad input
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        _refuse("out of memory; the level or its population is too large for this machine")


def _refuse(message: str) -> None:
    for line in message.splitlines():
        print(f"sim3d: {printable(line)}", file=sys.stderr)
    sys.exit(2)
