# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The last release's recorder, and a script written for that release, with today's module.
mkdir /tmp/released
cp "$FAULTLINE_TEST_RELEASE/build/faultline" /tmp/released
PATH=/tmp/released:$PATH
try which sh -c 'command -v faultline'

record packed --calls -- \
	sh -ec 'pages 200; held_fault 20 >held.out; exec_forms /tmp/bin/nothing >execs.out'
record raw --no-pack --all-waits -- pages 200

begin flight -a --flight --count 1 --sample 0
try during-flight pages 200
signal USR2 flight
finish flight

echo 1 >"$CONTROL/enable"
try during-snapshot pages 200
cat "$CONTROL/snapshot" >snapshot
cat "$CONTROL/stats" >stats
echo 0 >"$CONTROL/enable"
stat -c '%n %a' "$CONTROL"/* >files
rm -r /tmp/released
