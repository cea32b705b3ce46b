# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# SIGKILL for the recorder, once it has written something.
has_grown() {
	pages 2000 >>pages.out
	[ "$(stat -c %s killed.data)" -gt $((size + 200000)) ]
}

list_hooks >hooks-before
begin killed -a --sample 97 --buffer-size 256K
await [ -s killed.data ]
size=$(stat -c %s killed.data)
await has_grown
signal KILL killed
finish killed
await is_idle
record next -- pages 100
list_hooks >hooks-after
