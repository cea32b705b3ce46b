# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# `top` in tmux, watching a job whose faults are known. Each screen is kept as NAME.screen.
terminal() {
	/usr/bin/tmux -u -S socket -f /dev/null "$@"
}

shows() {
	terminal capture-pane -p >"$1.screen" && grep -q -- "$2" "$1.screen"
}

# press NAME PATTERN KEY...: wait until the screen then has PATTERN.
press() {
	screen=$1 pattern=$2
	shift 2
	terminal send-keys "$@"
	await shows "$screen" "$pattern"
}

# What a terminal would obey: this sets its title.
name=$(printf 'a\033]2;obeyed\007b')
cp /tmp/bin/nothing "$name"
hold job top_job 3000 "$PWD/$name.map" "$PWD/$name" "$name"
read -r job_pid <job.pid
cat "/proc/$job_pid/stat" >stat-before

cat >session <<END
/run/vm/busybox stty -g >modes-before
faultline top --hook $HOOK -p $job_pid -i 0.5 --slow 0ns -o saved
echo \$? >top.status
/run/vm/busybox stty -g >modes-after
echo the shell is back
read -r _
exec faultline top --hook $HOOK -p $job_pid
END
SHELL=/bin/sh terminal new-session -d -x 80 -y 24 sh session
await shows idle 'No faults now'
signal USR1 job
await_ready job
cat "/proc/$job_pid/stat" >stat-after

press kinds 'shmem$' t 4
await shows kinds 'exit: status'
press programs PROGRAM 1
press cgroups CGROUP Right
press files FILE 3
press whys WHY 5
press callers CALLER 6
press by-count '▼COUNT' 3 s
press paused PAUSED Space
sleep 1.5
shows still-paused PAUSED
press story 'Esc back' Tab Enter
press help 'Scroll the table' Escape '?'
press resumed 'Space pause' q Space

terminal resize-window -x 132 -y 40
await shows wide '.\{120\}:[0-9][0-9]$'
terminal resize-window -x 40 -y 10
await shows tiny 'needs 60'
terminal resize-window -x 80 -y 24
await shows restored 'LATEST EXECS'

press saved 'saved saved.1' w
terminal display-message -p '#{alternate_on} #{cursor_flag}' >state-during
press quit 'the shell is back' q
terminal display-message -p '#{alternate_on} #{cursor_flag} #{pane_title}' >state-after
press again PROGRAM Enter
terminal kill-server
await is_unused
cat "$CONTROL/enable" >after-hang-up
release job
rm -f socket "$name" "$name.map"
