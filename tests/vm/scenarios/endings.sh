# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The ways that a recording ends, and the hooks that are left afterwards.
list_hooks >hooks-before
record exit-7 -- sh -c 'pages 10; exit 7'
record timed -a -d 1 --sample 0

# A terminal sends Ctrl-C to the whole foreground group, with the signal's default action.
start ctrl-c /usr/bin/env --default-signal=INT setsid faultline record -o ctrl-c.data -- \
	sh -c 'pages 10; : >ready; exec sleep 1000'
await_ready ctrl-c
list_hooks >hooks-during
kill -INT "-$(cat ctrl-c.pid)"
finish ctrl-c
list_hooks >hooks-after
