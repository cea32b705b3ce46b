# SPDX-License-Identifier: GPL-2.0
bench-programs: build/bench/drain

build/bench/drain: build/obj/tests/bench/drain.o build/libfaultline.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -Wl,--wrap=ioctl -o $@ $^ $(LDLIBS)
