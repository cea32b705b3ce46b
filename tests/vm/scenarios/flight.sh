# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The flight recorder. Two seconds is longer than any fault that is not held, on any host.
begin flight -a --flight --trigger 2s --buffer-size 64K
hold early early_mapping "$PWD/mapped"
try wrap pages 20000
release early
signal USR2 flight
await while_alive flight [ -e flight.data.1 ]

hold fault held_fault release
await while_alive flight [ -e flight.data.2 ]
release fault

cp /tmp/bin/nothing .
hold exec held_execs "$PWD/nothing" 1 release
await while_alive flight [ -e flight.data.3 ]
release exec
end flight
rm mapped

# Faults that are over long before any watchdog would look, until the count is reached.
is_counted() {
	is_over counted || ! held_fault 2 >>short.out
}
begin counted -a --flight --trigger 500us --count 2
await is_counted
finish counted
