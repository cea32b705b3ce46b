# SPDX-License-Identifier: GPL-2.0
# The program that perf samples in tests/cli/test_perf_data.py, with and without frame pointers.
SAMPLED := build/perfdata/sampled build/perfdata/sampled-fp

build/perfdata/sampled: FRAMES := -fomit-frame-pointer
build/perfdata/sampled-fp: FRAMES := -fno-omit-frame-pointer
$(SAMPLED): tests/perfdata/sampled.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -O1 -g $(FRAMES) -pthread -Wl,--build-id $(WARNINGS) -o $@ $<

test-programs: $(SAMPLED)
