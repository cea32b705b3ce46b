# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Whom a command runs as, what is kept of it, and where its dump goes.
echo 'tester:x:1234:5678::/home/tester:/bin/sh' >passwd
printf 'testers:x:5678:\nextra:x:999:tester\n' >group
chmod 755 .
# shellcheck disable=SC2016 # for the inner shells
try user /usr/bin/unshare -m sh -ec 'mount -o bind passwd /etc/passwd
	mount -o bind group /etc/group
	exec "$@"' - faultline record -o user.data --user tester -- sh -c \
	'grep -E "^(Uid|Gid|Groups|CapEff)" /proc/self/status >&2; echo "$USER $HOME" >&2; pages 10'
record no-user --user no-such-user -- nothing
echo precious >not-a-program.data
record no-program -- ./no-such-program
record not-a-program -- ./passwd

# A stack holds its program's arguments and environment.
use_disks
cp /tmp/bin/pages /mnt/noted
echo 96 >"$READ_AHEAD"
record no-argv --no-argv --stacks all -- env MALLOC_TRIM_THRESHOLD_=4096 PATH=/a:/b:/mnt \
	noted 10 hunter2
cat >settings <<END
read_ahead_kb:$(cat /sys/block/vda/dev)=96
disk:$(cat /sys/block/vda/dev)=vda
path.folders=3
vm.page-cluster=0
vm.swappiness=$(cat /proc/sys/vm/swappiness)
END
echo 128 >"$READ_AHEAD"
rm /mnt/noted
record no-stacks --stacks none -- named_code

mkdir spool
try piped sh -c 'SECRET=hunter2 TMPDIR=spool faultline record -o - --stacks all -- named_code |
	cat >piped.data'
ls -A spool >left-behind
try raw sh -c 'faultline record -o - --no-pack -- pages 10 | cat >raw.data'
# shellcheck disable=SC2016
try unread sh -c '{ faultline record -o - -a --sample 0; echo $? >unread.inner; } | :'
