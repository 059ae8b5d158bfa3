"""`--out` replaces only what is its own, and leaves nothing behind when it fails."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from typer.testing import CliRunner

from sim3d import Simulation
from sim3d.cli import app
from sim3d.files import atomic_path
from sim3d.recording import record

SIM3D = [sys.executable, "-m", "sim3d"]
RUN = "run crossroads --seconds 1"
COMPARE = "compare crossroads --seeds 1 --seconds 1 --warm-up 0 --workers 1"
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def write(words, folder, *more):
    done = CliRunner().invoke(
        app, [*words.split(), "--out", str(folder), *more], catch_exceptions=False
    )
    assert done.exit_code == 0, done.output


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def recording_into(folder):
    """A process that is in the middle of a long recording."""

    def hear_signals():  # a shell's background jobs ignore some
        for each in (signal.SIGINT, signal.SIGHUP):
            signal.signal(each, signal.SIG_DFL)

    words = [*SIM3D, "run", "--seconds", "36000", "--out", folder]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=hear_signals) as run:
        try:
            while run.poll() is None and len(list(folder.rglob("*.parquet*"))) < 5:
                time.sleep(0.05)
            yield run
        finally:
            run.kill()


@pytest.mark.parametrize(("first", "second"), [(COMPARE, RUN), (RUN, COMPARE)])
def test_a_study_and_a_recording_replace_each_other_only_when_forced(tmp_path, first, second):
    write(first, tmp_path)
    write(first, tmp_path)
    before = contents(tmp_path)

    with pytest.raises(ValueError, match="--force"):
        write(second, tmp_path)
    assert contents(tmp_path) == before

    write(second, tmp_path, "--force")
    assert contents(tmp_path)[tmp_path / "report.html"] != before[tmp_path / "report.html"]


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (RUN, "summary.json"),
        (RUN, "network.csv"),
        (RUN, "report.html"),
        (COMPARE, "results.csv"),
        (COMPARE, "movements.csv"),
    ],
)
def test_someone_elses_file_of_the_same_name_is_kept(tmp_path, words, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(ValueError, match=f"{name}: exists already.*--force"):
        write(words, tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b'{"mine": 1}'}


def test_a_report_goes_with_its_recording_and_any_other_page_is_kept(tmp_path):
    write(RUN, tmp_path)
    record(Simulation(), 1, tmp_path)
    assert not (tmp_path / "report.html").exists()

    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(ValueError, match=r"report\.html: exists already"):
        write(RUN, tmp_path)
    record(Simulation(), 1, tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_from_python_too_only_a_recording_is_replaced(tmp_path):
    (tmp_path / "summary.json").write_text("{}")
    with pytest.raises(ValueError, match=r"summary\.json: exists already"):
        record(Simulation(), 1, tmp_path)
    record(Simulation(), 1, tmp_path, force=True)
    assert record(Simulation(), 2, tmp_path)["seconds"] == 2


@pytest.mark.soak
@needs_posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_recording_leaves_no_files(tmp_path, stop):
    with recording_into(tmp_path) as run:
        run.send_signal(getattr(signal, stop))
        said = run.communicate()[1]

    assert run.returncode == 130 and "Traceback" not in said
    assert not any(tmp_path.iterdir())


@needs_posix
def test_the_next_run_clears_what_a_killed_one_left_but_not_what_a_live_one_is_writing(tmp_path):
    with recording_into(tmp_path):
        unfinished = set(tmp_path.glob(".*"))
        write(RUN, tmp_path)
        assert unfinished and set(tmp_path.glob(".*")) == unfinished

    write(RUN, tmp_path)
    assert not list(tmp_path.glob(".*"))


@pytest.mark.soak
@needs_posix
@pytest.mark.parametrize("room_bytes", [1000, 1_000_000])
def test_a_full_disk_is_told_with_the_path_and_costs_no_earlier_recording(tmp_path, room_bytes):
    import resource

    write(RUN, tmp_path)
    before = contents(tmp_path)

    done = subprocess.run(
        [*SIM3D, "run", "--seconds", "300", "--out", tmp_path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes)),
    )

    assert (done.returncode, done.stderr) == (2, f"sim3d: {tmp_path}: File too large\n")
    assert contents(tmp_path) == before


@needs_posix
def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    private, link = tmp_path / "private.toml", tmp_path / "link.toml"
    private.touch(0o600)
    link.symlink_to(private)

    with atomic_path(link) as scratch:
        scratch.write_text("new")

    assert link.is_symlink() and private.read_text() == "new"
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.soak
@needs_posix
def test_a_terminal_escape_in_a_files_name_stays_text(command, tmp_path):
    name = "red\x1b[31m\x07"
    said = [command("new", "grid", "--blocks", 1, "-o", f"{name}.toml")]
    said += [command("run", f"{name}.toml", "--seconds", 1, "--out", name)]
    said += [command(*COMPARE.split(), f"{name}.toml", "--out", "study")]
    assert [done.returncode for done in said] == [0, 0, 0]
    said += [command("check", f"{name}x.toml")]

    files = ["study/results.csv", "study/report.html", f"{name}/report.html"]
    texts = [done.stdout + done.stderr for done in said]
    for text in texts + [(tmp_path / each).read_text(encoding="utf-8") for each in files]:
        assert "\x1b" not in text and "\x07" not in text and "red\\x1b[31m" in text
