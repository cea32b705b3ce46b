# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For scenarios. They judge nothing: they act, and leave what happened in files for the host.
# Each starts and must end with the module loaded and idle. HOOK is the hook to record with.
# The working directory ends up in the host's RESULTS; what is too large can go straight there.
# The shell is BusyBox's, and prefers its own commands: name the host's by their full paths.

CONTROL=/sys/kernel/debug/faultline
TRACING=/sys/kernel/tracing
# shellcheck disable=SC2034 # for the scenarios
READ_AHEAD=/sys/block/vda/queue/read_ahead_kb

# long SHORT DEEP: print the one that suits this run.
long() {
	if [ -n "$FAULTLINE_TEST_DEEP" ]; then echo "$2"; else echo "$1"; fi
}

# try NAME COMMAND...: keep its output and status in NAME.out, NAME.err and NAME.status.
try() {
	start "$@"
	finish "$1"
}

# start NAME COMMAND...: the same in the background, up to `finish NAME`.
start() {
	job=$1
	shift
	"$@" >"$job.out" 2>"$job.err" &
	echo $! >"$job.pid"
}

finish() {
	read -r pid <"$1.pid"
	status=0
	wait "$pid" || status=$?
	echo $status >"$1.status"
}

# signal SIGNAL NAME
signal() {
	read -r pid <"$2.pid"
	kill "-$1" "$pid"
}

# await COMMAND...: until it succeeds. The scenario's time limit is the only one.
await() {
	set +x
	until "$@"; do
		sleep 0.05
	done
	set -x
}

# is_over NAME: has it ended?
is_over() {
	read -r pid <"$1.pid"
	! read -r _ _ state _ 2>/dev/null <"/proc/$pid/stat" || [ "$state" = Z ]
}

# pause NAME: up to `signal CONT NAME`. A signal is only a request, so wait for every thread.
pause() {
	signal STOP "$1"
	await is_paused "$1"
}

is_paused() {
	read -r pid <"$1.pid"
	for thread in "/proc/$pid/task/"*; do
		read -r _ _ state _ <"$thread/stat" && [ "$state" = T ] || return
	done
}

# while_alive NAME COMMAND...: as COMMAND, but fail the scenario if NAME has ended in vain.
while_alive() {
	job=$1
	shift
	"$@" && return
	is_over "$job" || return 1
	"$@" && return
	echo "$job ended too soon:" >&2
	cat "$job.err" >&2
	exit 1
}

# await_ready NAME: until the workload is at await_release().
await_ready() {
	await while_alive "$1" [ -e ready ]
	rm ready
}

# hold NAME WORKLOAD...: start it, and wait until it can be released.
hold() {
	start "$@"
	await_ready "$1"
}

release() {
	signal USR1 "$1"
	finish "$1"
}

is_recording() {
	read -r enabled <$CONTROL/enable && [ "$enabled" = 1 ]
}

# A recorder that has stopped owns the rings until it has read them, and this write fails until then.
is_idle() {
	echo 0 2>/dev/null >$CONTROL/enable
}

# record NAME ARGUMENT...: `try` a recording into NAME.data.
record() {
	job=$1
	shift
	try "$job" faultline record --hook "$HOOK" -o "$job.data" "$@"
}

# begin NAME ARGUMENT...: the same in the background; return once it is recording.
begin() {
	job=$1
	shift
	start "$job" faultline record --hook "$HOOK" -o "$job.data" "$@"
	await while_alive "$job" is_recording
}

# end NAME: stop a job with SIGTERM.
end() {
	signal TERM "$1"
	finish "$1"
}

# as_user UID COMMAND...: with that number as its group too.
as_user() {
	id=$1
	shift
	/usr/bin/setpriv --reuid "$id" --regid "$id" --clear-groups "$@"
}

# in_cgroup PATH COMMAND...: PATH is as in /proc/PID/cgroup.
in_cgroup() {
	# shellcheck disable=SC2016 # for the inner shell
	sh -c 'echo $$ >"/sys/fs/cgroup$0/cgroup.procs" && exec "$@"' "$@"
}

# is_inspected DUMP PATH: has the recorder written that program's entry again, with its build id?
is_inspected() {
	has_build_id "$1" "$PWD/$2"
}

# is_unused: does nothing hold the module?
is_unused() {
	read -r users </sys/module/faultline/refcnt && [ "$users" = 0 ]
}

load() {
	insmod "$FAULTLINE_MODULE"
}

# What the kernel says is hooked.
list_hooks() {
	cat $TRACING/enabled_functions /sys/kernel/debug/kprobes/list
}

use_fuse() {
	[ -e /dev/fuse ] || /run/vm/modprobe fuse
}

# An ext4 file system at /mnt, and a swap device. Both stay for later scenarios.
use_disks() {
	! grep -q '^/dev/vda ' /proc/mounts || return 0
	mkfs.ext4 -q -F -E nodiscard -O ^has_journal /dev/vda >&2
	mount -t ext4 /dev/vda /mnt
	mkswap /dev/vdb >&2
	swapon /dev/vdb
	echo 0 >/proc/sys/vm/page-cluster
}
