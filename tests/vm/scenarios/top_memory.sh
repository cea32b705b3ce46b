# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The memory of `top` and of its helpers, as 100,000 short processes come and go.
start top faultline top --hook "$HOOK" -a --total --format json --history 4M
await while_alive top [ -s top.out ]
read -r top_pid <top.pid
for part in 0 1 2 3 4 5 6 7 8 9; do
	exec_loop /tmp/bin/nothing 10000 >>loops.out
	grep -l "^PPid:.$top_pid\$" /proc/[0-9]*/status >helpers || :
	# shellcheck disable=SC2046 # a path a word
	cat "/proc/$top_pid/status" $(cat helpers) >"memory-$part"
done
end top
