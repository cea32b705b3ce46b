# SPDX-License-Identifier: GPL-2.0
"""Signed modules and lockdown, on the kernels whose keys we have."""

import pytest
from outcome import HOOKS


def locked_down(name, level, **options):
    return pytest.mark.scenario(name, vm=f"--append 'module.sig_enforce=1 lockdown={level}'",
                                kernels=["clang", "debug"], **options)


secure_boot = locked_down("secure_boot", "integrity", hooks=HOOKS)


@secure_boot
def test_the_kernel_forbids_debugfs_and_an_unsigned_module(run):
    assert "not permitted" in run.errors("debugfs")
    run.check_refusal("unsigned", "sign")


@secure_boot
def test_a_signed_module_records(run):
    run.check_pages("signed")
    assert run.dump("signed").report["hook"] == run.hook


@secure_boot
def test_the_flight_recorder_works(run):
    run.succeeded("flight")
    run.file("flight.data.1").check_region(run.answer("flight", "pages"))


@secure_boot
def test_selftest_passes(run):
    run.succeeded("selftest")


@locked_down("confidential", "confidentiality")
def test_confidentiality_is_refused(run):
    run.check_refusal("refused", "lockdown", "confidentiality")
    assert run.text("refused.data") == "precious\n"
