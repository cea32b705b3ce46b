# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Recordings of every sort, then unloading, then kmemleak. This comes last, to find what the other
# scenarios leaked too. An object is reported on its second scan.
cp /tmp/bin/nothing .
for HOOK in auto kretprobe; do
	record "plain-$HOOK" --calls -- sh -c "many_files 50; exec_forms $PWD/nothing; held_fault 1"
	begin killed -a --flight --trigger 2s
	many_files 50 >/dev/null
	signal KILL killed
	finish killed
	await is_idle
done
echo 1 >"$CONTROL/enable"
many_files 50 >/dev/null
cat "$CONTROL/snapshot" >/dev/null
echo 0 >"$CONTROL/enable"
await rmmod faultline

# Objects younger than five seconds are never reported.
sleep 6
echo scan >/sys/kernel/debug/kmemleak
echo scan >/sys/kernel/debug/kmemleak
cat /sys/kernel/debug/kmemleak >leaks
load
