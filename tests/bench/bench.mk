# SPDX-License-Identifier: GPL-2.0
bench-programs: build/bench/load

build/bench/load: tests/bench/load.c
	@mkdir -p $(@D)
	$(CC) $(FL_CFLAGS) -O2 -static -o $@ $<
