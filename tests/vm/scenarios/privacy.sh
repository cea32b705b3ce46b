# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What an ordinary user can reach, even where debugfs has been opened up, and who owns a dump.
chmod 755 /sys/kernel/debug
echo 1 >"$CONTROL/enable"
stat -c '%a %u %n' "$CONTROL"/* >modes
# shellcheck disable=SC2016 # for the inner shell
try nobody /usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups sh -c '
	for file; do
		(: <"$file") && echo "read $file"
		(: >>"$file") && echo "wrote $file"
	done' - "$CONTROL"/*
echo 0 >"$CONTROL/enable"
chmod 700 /sys/kernel/debug

umask 0
echo old >sudo.data
export SUDO_UID=1234 SUDO_GID=5678
record sudo -- nothing
stat -c '%a %u %g' sudo.data >owner
