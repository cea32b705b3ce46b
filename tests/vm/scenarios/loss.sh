# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A tiny ring, and a reader that is stopped while a known number of events is made.
hold burst burst 10000
begin stalled --sample 0 --stacks none --buffer-size 32K -p "$(cat burst.pid)"
pause stalled
signal USR1 burst
await_ready burst
signal CONT stalled
end stalled
release burst
