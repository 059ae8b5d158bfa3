import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from sim3d.cli import run_command
from sim3d.level import load_level
from sim3d.network import build_network
from tests.paths import DATA

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all-seeds", action="store_true", help="run the soaks on every seed")
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")


def pytest_report_header():
    return [] if DATA.is_dir() else [f"left out: the checks on real files, as there is no {DATA}"]


def pytest_collection_modifyitems(config, items):
    unwanted = {"extra_seed": not config.getoption("all_seeds"), "real_data": not DATA.is_dir()}
    left_out = [item for item in items if any(unwanted.get(m.name) for m in item.iter_markers())]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return failed_if_skipped((yield), collector.config)


def failed_if_skipped(report, config):
    if report.skipped and config.getoption("fail_on_skip"):
        report.outcome, report.longrepr = "failed", f"a test was skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def layout():
    return build_network(load_level("four_blocks")).layout


@pytest.fixture
def command(tmp_path):
    """Runs `sim3d` as a user would, in an empty folder and with no display."""

    def run(*arguments):
        env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
        words = [sys.executable, "-m", "sim3d", *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


@pytest.fixture
def command_here(tmp_path, monkeypatch, capsys):
    """The same in this process, which saves a second where the process is not what is tested."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        words = list(map(str, arguments))
        with pytest.raises(SystemExit) as ended:
            run_command(words)
        return subprocess.CompletedProcess(words, ended.value.code, *capsys.readouterr())

    return run
