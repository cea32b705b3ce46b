# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Marks from a program, from a script and from outside, and one that fires the flight recorder.
try idle faultline mark unheard
chmod 755 .
mkfifo -m 666 turn

begin marked --user nobody -- sh -ec 'marker warm-up "<b>=1,\"x"
	faultline mark script; pages 10
	echo >turn; read -r _ <turn; pages 20'
read -r _ <turn
try root faultline mark outside
try stranger as_user 1234 marker forged
echo >turn
finish marked
rm turn

record flight --flight --trigger-mark slow -- marker fine slow
record quiet --flight --trigger-mark slow -- marker fine slowest
