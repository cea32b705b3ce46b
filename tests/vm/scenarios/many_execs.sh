# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Memory, after a first run of execs and after a longer one. Each process makes 20. A million take
# a while, so one kernel stands for all, and their dump is too large for the guest's memory.
processes=$(long 100 500)
[ "$FAULTLINE_KERNEL" != 6.12 ] || processes=$(long 100 50000)

measure() {
	exec_loop /tmp/bin/relay "$2" >>loops.out
	cat "/proc/$(cat long.pid)/status" /proc/meminfo >"memory-$1"
}

begin long -a --sample 0 --max-tasks 64 --max-files 256 --buffer-size 512K -o "$RESULTS/long.data"
measure first 50
measure second "$processes"
end long
