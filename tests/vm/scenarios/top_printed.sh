# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# `top` off a terminal.
top() {
	job=$1
	shift
	start "$job" faultline top --hook "$HOOK" -i 0.3 "$@"
}

# watch_job NAME OPTION...: start `top` on the job that is held, and wait for its first interval.
watch_job() {
	top "$@" -p "$(cat job.pid)"
	await while_alive "$1" [ -s "$1.out" ]
}

run_job() {
	signal USR1 job
	await_ready job
}

end_both() {
	end "$1"
	release job
	rm mapped
}

hold job top_job 3000 "$PWD/mapped" /tmp/bin/exec_loop /tmp/bin/relay 5
watch_job lines --format json --by file -o whole
run_job
signal USR2 lines
await while_alive lines grep -q 'saved whole.1' lines.err
end_both lines

# The history is too small to keep all of the job.
hold job top_job 1 "$PWD/mapped" /tmp/bin/exec_loop /tmp/bin/relay 40
watch_job wrapped --history 256K -o recent
run_job
signal USR2 wrapped
await while_alive wrapped grep -q 'saved recent.1' wrapped.err
end_both wrapped

# Nothing drains the rings while the job runs.
hold job top_job 3000 "$PWD/mapped" /tmp/bin/nothing
watch_job lossy --format json --by file --total --buffer-size 16K
pause lossy
run_job
signal CONT lossy
end_both lossy

top text --total --by kind -- sh -c 'pages 700; exit 7'
finish text
top absent -- no-such-program
finish absent
faultline top --hook "$HOOK" -i 0.1 2>reader-gone.err | head -n 1 >reader-gone.out
