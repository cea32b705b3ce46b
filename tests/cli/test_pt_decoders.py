# SPDX-License-Identifier: GPL-2.0
"""Our reader of packets and libipt's are independent, and must agree."""

import pytest
from pt import forms


@pytest.mark.parametrize("name", ("deferred-tips", "dynamic", "no-time", "overflow", "cpu-wide",
                                  "filtered"))
def test_both_readers_give_the_same_events_and_times(faultline, tmp_path, name):
    path = forms.make(forms.FORMS[name]).write(tmp_path / "perf.data")
    outputs = []
    for options in (), ("--libipt-only",):
        counters = faultline.json("check", *options, path)[0]["counters"]
        assert counters["block_decoder_bytes"] == (counters["trace_bytes"] if options else 0)
        outputs.append(faultline("events", "--format", "csv", *options, path).stdout.splitlines())
    assert len(outputs[0]) == len(outputs[1]) > 1000
    for ours, libipts in zip(*outputs):
        assert ours == libipts
