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

# The module renews a full file table only as fast as the recorder reads it.
begin unread -a --sample 0 --max-files 16
pause unread
try unread-files many_files 200
signal CONT unread
end unread

# A program whose path no table could hold.
# shellcheck disable=SC2016 # for the inner shell
record long-path -- sh -ec 'mkdir /tmp/deep; cd /tmp/deep; name=$(printf %0250d 0)
	for _ in $(seq 17); do mkdir $name; cd -P $name; done
	cp /tmp/bin/nothing .; ./nothing'
/bin/rm -r /tmp/deep
