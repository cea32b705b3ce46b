# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The flight recorder. Unless the guest is starved, only what is held lasts two seconds.
begin flight -a --flight --trigger 2s --buffer-size 64K --sample 0
hold early early_mapping "$PWD/mapped"
try wrap pages 20000
release early
signal USR2 flight
await while_alive flight [ -e flight.data.1 ]

hold fault held_fault release
await while_alive flight [ -e flight.data.2 ]

cp /tmp/bin/nothing .
hold exec held_execs "$PWD/nothing" 1 release
await while_alive flight [ -e flight.data.3 ]
# A stall triggers again as it ends, so these two outlast the recording.
end flight
release fault
release exec
rm mapped

# Faults that are over long before any watchdog would look, until the count is reached.
begin counted -a --flight --trigger 500us --count 2 --sample 0
for number in 1 2; do
	held_fault 2 >>short.out
	await while_alive counted [ -e counted.data.$number ]
done
finish counted
