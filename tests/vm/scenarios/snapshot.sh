# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A recording with no recorder.
echo 1 >"$CONTROL/enable"
try pages pages 100
try named named_code
hold held held_fault release
cat "$CONTROL/snapshot" >snapshot
cat "$CONTROL/stats" >stats
release held
echo 0 >"$CONTROL/enable"
cat "$CONTROL/snapshot" >snapshot-stopped
