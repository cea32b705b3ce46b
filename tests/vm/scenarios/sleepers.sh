# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A fault and an exec that sleep on through the end of one recording, all of the next, and rmmod.
cp /tmp/bin/nothing .
begin first -a --sample 0
hold fault held_fault release
hold exec held_execs "$PWD/nothing" 1 release
hold late-fault held_fault release
end first

begin second -a --sample 0
release late-fault
try pages pages 100
end second

try rmmod-asleep rmmod faultline
release fault
release exec
if [ -e /sys/module/faultline ]; then
	await rmmod faultline
fi
load
