# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A process that was there first, a flight recorder whose rings have wrapped, and a killed recorder.
hold early callers pages 8 held
begin attached --stacks all -p "$(cat early.pid)"
release early
end attached

hold old callers pages 3000 held
begin flight --stacks all -p "$(cat old.pid),$$" --flight --buffer-size 256K --sample 0
release old
signal USR2 flight
await while_alive flight [ -e flight.data.1 ]
end flight

has_grown() {
	callers pages 2000 >>victim.out
	[ "$(stat -c %s killed.data)" -gt 2000000 ]
}
begin killed --stacks all -a --sample 0 --buffer-size 1M
await [ -s killed.data ]
await has_grown
signal KILL killed
finish killed
await is_idle
try unwound faultline faults --by caller --format json killed.data
