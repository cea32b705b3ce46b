# SPDX-License-Identifier: GPL-2.0
"""Samples, and where each is known to have been taken."""

import pytest
from outcome import where

pytestmark = pytest.mark.scenario("samples")


def samples(run, **fields):
    found = where(run.dump("all").json("events"), type="sample", **fields)
    assert found
    return found


def test_user_time_is_outside(run):
    assert any(s["user"] for s in samples(run, comm="in-user"))
