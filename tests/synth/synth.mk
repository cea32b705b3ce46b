# SPDX-License-Identifier: GPL-2.0
# A maker of dumps of any size, for tests and benchmarks.

build/synth-dump: build/obj/tests/synth/main.o build/obj/tests/synth/synth.o build/libfaultline.a
	$(CC) $(CFLAGS) -o $@ $^ $(LDLIBS)

build/san/tests/unit/dump_test: build/san/tests/synth/synth.o

test-programs bench-programs: build/synth-dump
