# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A real-time loop, clean and with one malloc(); and names that a terminal or a spreadsheet obeys.
record clean -- real_time
record allocating -- real_time allocate
record without_stacks --stacks none -- real_time allocate

name=$(printf '=1+1,\033[2J"')
mkdir -p groups
mount -t cgroup2 none groups
mkdir "groups/$name"
# shellcheck disable=SC2016 # for the inner shell
record names -- sh -c 'echo $$ >"groups/$0/cgroup.procs" && faultline mark "$0" && exec nothing "$0"' \
	"$name"
rmdir "groups/$name"
umount groups
