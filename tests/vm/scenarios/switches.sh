# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the rest of the machine can do to a recording, and what a recording does to the rest.
try setups bad_setups

KPROBES=/sys/kernel/debug/kprobes/enabled
echo 0 >$KPROBES
record refused -- nothing
echo 1 >$KPROBES
record silenced --no-pack -- sh -c "echo 0 >$KPROBES; echo 1 >$KPROBES"

# CPU 1 has nothing to do while a traced task spins on CPU 0.
count="grep -e LOC: -e CAL: /proc/interrupts"
try quiet taskset 1 faultline record --no-pack --sample 2000 -o quiet.data -- sh -c \
	"$count; timeout 1 sh -c 'while :; do :; done'; $count"

# This goes as far as freezing every task, waits, and comes back.
if [ -e /sys/power/pm_test ]; then
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo freezer >/sys/power/pm_test
	record suspended --no-pack -- sh -c 'echo freeze >/sys/power/state; pages 1'
	echo none >/sys/power/pm_test
fi
