# SPDX-License-Identifier: GPL-2.0
"""Gives each test, as `run`, the outcome of the scenario that its mark names.

@pytest.mark.scenario(NAME, ...) takes:

    hooks       those to run it with, one after the other; by default only "auto"
    needs       an option of the kernel's configuration, without which the test is skipped
    last        no scenario can follow it in the same guest
    cpus        how many its guest has; by default two, or one with --icount
    vm          more options for scripts/vm, as one string. Each distinct string costs a boot
    kernels     the only kernels that it runs on
    deep        it runs only with --deep
    deep_hooks  with --deep, these instead of `hooks`
    deep_cpus   with --deep, this many instead of `cpus`
"""

import subprocess
from functools import cache
from pathlib import Path

import pytest

pytest.register_assert_rewrite("outcome")

from guests import ROOT, Guests, Scenario  # noqa: E402
from outcome import Outcome  # noqa: E402

MARK_OPTIONS = {"hooks", "needs", "last", "cpus", "vm", "kernels", "deep", "deep_hooks",
                "deep_cpus"}

# To keep `make test` short, these slow scenarios leave one of its two kernels to --deep.
DEEP_ON = {
    "6.1": {"bad_input", "cold_start", "containers", "endings", "gate", "limits", "many_execs",
            "selftest", "services", "stacks_real", "stories"},
    "6.12": {"advice", "cycles", "odd_mounts", "stacks_unusual"},
}


def pytest_addoption(parser):
    parser.addoption("--kernel", default="6.12", help="one of `scripts/kernel list`")
    parser.addoption("--deep", action="store_true", help="run the long forms")
    parser.addoption("--again", action="store_true", help="judge the last run's results")


def pytest_configure(config):
    config.addinivalue_line("markers", "scenario: see tests/vm/conftest.py")


@cache
def kernel_options(kernel):
    path = subprocess.check_output([ROOT / "scripts/kernel", "path", kernel], text=True).strip()
    lines = Path(path, "headers/.config").read_text().splitlines()
    return {line.split("=")[0] for line in lines if line.startswith("CONFIG_")}


@pytest.fixture
def require(request):
    """Call it with an option of the kernel's configuration, to skip the test without that."""
    kernel = request.config.option.kernel

    def check(option):
        if f"CONFIG_{option}" not in kernel_options(kernel):
            pytest.skip(f"kernel {kernel} lacks CONFIG_{option}")

    return check


def pytest_generate_tests(metafunc):
    mark = metafunc.definition.get_closest_marker("scenario")
    if unknown := mark.kwargs.keys() - MARK_OPTIONS:
        raise TypeError(f"the scenario mark has no option {min(unknown)}")
    options = metafunc.config.option
    needs = mark.kwargs.get("needs")
    marks = []
    if needs and f"CONFIG_{needs}" not in kernel_options(options.kernel):
        marks.append(pytest.mark.skip(f"kernel {options.kernel} lacks CONFIG_{needs}"))
    vm = mark.kwargs.get("vm", "")
    cpus = mark.kwargs.get("cpus", 1 if "--icount" in vm else 2)
    hooks = mark.kwargs.get("hooks", ("auto",))
    if options.deep:
        cpus = mark.kwargs.get("deep_cpus", cpus)
        hooks = mark.kwargs.get("deep_hooks", hooks)
    last = mark.kwargs.get("last", False)
    scenarios = [Scenario(cpus, vm, last, mark.args[0], hook) for hook in hooks]
    metafunc.parametrize("run", [pytest.param(each, marks=marks) for each in scenarios],
                         ids=str, indirect=True)


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        mark = item.get_closest_marker("scenario")
        kernel = config.option.kernel
        is_deep = mark.kwargs.get("deep") or mark.args[0] in DEEP_ON.get(kernel, ())
        return (kernel in mark.kwargs.get("kernels", [kernel])
                and (config.option.deep or not is_deep))

    items[:] = filter(is_wanted, items)


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.stats.get("skipped", []):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        terminalreporter.write_line(f"SKIP {report.head_line}: {reason}")


@pytest.fixture(scope="session")
def guests(request):
    options = request.config.option
    machines = Guests(options.kernel, options.deep)
    if not options.again:
        machines.run({item.callspec.params["run"] for item in request.session.items
                      if not item.get_closest_marker("skip")})
    yield machines
    if machines.accidents:
        pytest.fail("\n".join(machines.accidents), pytrace=False)


@cache
def outcome_of(directory, hook):
    return Outcome(directory, hook)


@pytest.fixture
def run(request, guests):
    directory = guests.directory(request.param)
    if not (directory / "verdict").exists():
        pytest.fail(f"the guest did not survive {request.param}", pytrace=False)
    outcome = outcome_of(directory, request.param.hook)
    status = outcome.text("verdict").split()[0]
    if status != "0":
        log = "\n".join(outcome.text("log").splitlines()[-15:])
        pytest.fail(f"{directory}: the scenario stopped with status {status}\n{log}", pytrace=False)
    return outcome
