# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Memory, after a first run of execs and after a second.
measure() {
	exec_loop /tmp/bin/nothing "$(long 300 20000)" >>loops.out
	cat "/proc/$(cat long.pid)/status" /proc/meminfo >"memory-$1"
}

begin long -a --sample 0 --max-tasks 256 --max-files 256 --buffer-size 512K
measure first
measure second
end long
