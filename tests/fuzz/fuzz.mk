# SPDX-License-Identifier: GPL-2.0
# Each NAME_fuzz.c becomes build/fuzz/NAME, with libFuzzer, and build/fuzz/replay-NAME, without.
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CC ?= clang
FUZZ_LIB_SOURCES := $(filter-out postproc/cli/% postproc/record/%,$(LIB_SOURCES))

# Warnings are gcc's business: clang's differ, and must not stop a fuzzer from being built.
build/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(filter-out $(WARNINGS),$(FL_CFLAGS)) -w $(SANITIZE) -fsanitize=fuzzer-no-link \
		-MMD -MP -c -o $@ $<

build/fuzz/libfaultline.a: $(FUZZ_LIB_SOURCES:%.c=build/fuzz/%.o)
	$(RM) $@
	$(AR) qcs $@ $^

$(FUZZ_TARGETS:%=build/fuzz/%): build/fuzz/%: build/fuzz/tests/fuzz/%_fuzz.o \
		build/fuzz/tests/fuzz/fuzz.o build/fuzz/libfaultline.a
	$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

$(FUZZ_TARGETS:%=build/fuzz/replay-%): build/fuzz/replay-%: build/san/tests/fuzz/%_fuzz.o \
		build/san/tests/fuzz/fuzz.o build/san/tests/fuzz/replay.o build/san/libfaultline.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

test-programs: $(FUZZ_TARGETS:%=build/fuzz/replay-%)
