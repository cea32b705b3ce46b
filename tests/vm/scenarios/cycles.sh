# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Load, record and unload, over and over, in a storm of faults and execs.
cpus=$(grep -c ^processor /proc/cpuinfo)
hold storm storm /tmp/bin/nothing "$cpus"
rmmod faultline
case $FAULTLINE_KERNEL in
6.1 | 6.12) cycles=200 ;;
*) cycles=20 ;;
esac
for cycle in $(seq "$(long 2 "${FAULTLINE_TEST_CYCLES:-$cycles}")"); do
	load
	export HOOK=auto
	[ $((cycle % 2)) = 1 ] || HOOK=kretprobe
	record "cycle-$cycle" -a --sample 97 --buffer-size 512K -- pages 50
	await rmmod faultline
done
release storm
load
