# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A bound on the dump's size, and tables that are too small.
record max-size --max-size 1M --buffer-size 256K -- sh -c \
	"while [ \$(cat $CONTROL/enable) = 1 ] && [ \$((i += 1)) -le 8 ]; do pages 10000; done"
cp /tmp/bin/nothing .
record tables --max-tasks 16 --max-files 16 -- sh -ec "
	many_files 100
	held_execs $PWD/nothing 40 0
	pages 100"
