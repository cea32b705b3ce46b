# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# rmmod while a reader has the ring open, then only mapped, then while a snapshot is open.
hold holder ring_holder
try rmmod-open rmmod faultline
signal USR1 holder
await_ready holder
try rmmod-mapped rmmod faultline
release holder

exec 3<"$CONTROL/stats"
try rmmod-stats rmmod faultline
cat <&3 >stats || true
exec 3<&-
[ ! -e /sys/module/faultline ] || await rmmod faultline
load

# With no recorder to end it, unloading has to.
echo 1 >"$CONTROL/enable"
exec 3<"$CONTROL/snapshot"
try rmmod-snapshot rmmod faultline
cat <&3 >snapshot
exec 3<&-
try rmmod-enabled rmmod faultline
if [ -e /sys/module/faultline ]; then
	echo 0 >"$CONTROL/enable"
	await rmmod faultline
fi
list_hooks >hooks-after
load
