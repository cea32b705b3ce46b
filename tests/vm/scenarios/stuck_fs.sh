# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Programs on a file system that stops answering. Every recorder must end while it is still stuck.
# They overlap, as each spends seconds on giving up.
use_fuse
mkdir served fuse
cp /tmp/bin/ticker /tmp/bin/named_code /tmp/bin/pages served/
hold daemon stalling_fs served fuse 0
hold ticker fuse/ticker

# The helper that finishes a dump is killed, as it would be for want of memory. A request that a
# stopped daemon has not taken lets it die.
kill_waiting_helper() {
	read -r recorder <killed.pid
	read -r helpers <"/proc/$recorder/task/$recorder/children" || true
	for helper in $helpers; do
		if grep -q 'request_wait\|fuse' "/proc/$helper/wchan"; then
			kill -KILL "$helper"
			return
		fi
	done
	return 1
}

begin killed --sample 0 -- sh -c 'fuse/named_code >killed-fuse.out
	named_code >killed-healthy.out; exec sleep 1000'
await is_inspected killed.data fuse/named_code
await [ -s killed-healthy.out ]
pause daemon
signal TERM killed
await while_alive killed kill_waiting_helper
finish killed
signal CONT daemon
ls -A >files

# It sticks after the recorder has met a program, and before that reads its symbols.
begin late -a --sample 0
try late-fuse fuse/named_code
try late-healthy named_code
await is_inspected late.data fuse/named_code
await is_inspected late.data fuse/ticker
touch stalled
signal TERM late
await is_idle

# The pipe ends only when no helper holds it.
start timed sh -c 'faultline record -a -d 1 --sample 0 -o timed.data 2>&1 | cat >&2'
await while_alive timed [ -e timed.data ]
await is_idle

begin draining -a --sample 0 --buffer-size 256K
for _ in 1 2 3 4; do
	pages 5000 >>draining-pages.out
done
try draining-healthy named_code
signal TERM draining
await is_idle

begin flight -a --flight --sample 0
try flight-healthy named_code
sleep 0.1
signal USR2 flight
await while_alive flight [ -e flight.data.1 ]
signal TERM flight
await is_idle

# This recorder waits for its command, but only once the dump is finished.
start command faultline record -d 1 -o command.data -- fuse/pages 1
await while_alive command grep -q 'events' command.err

for job in late timed draining flight; do
	finish $job
done
[ -e waited-on ]
rm stalled
finish command
end ticker
await is_unused
await umount fuse
finish daemon
rm -r served
