# SPDX-License-Identifier: GPL-2.0
SYMBOL_TOOLS := $(addprefix build/san/tests/symbols/,lookup backtrace every_step)

$(SYMBOL_TOOLS): %: %.o build/san/libfaultline.a
	$(CC) $(SANITIZE) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS)
$(filter-out %/lookup,$(SYMBOL_TOOLS)): build/san/tests/symbols/tracee.o

test-programs: $(SYMBOL_TOOLS)

build/frames: build/obj/tests/symbols/frames.o build/libfaultline.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

test-programs bench-programs: build/frames
