# SPDX-License-Identifier: GPL-2.0
# Each NAME_fuzz.c becomes build/fuzz/NAME, with libFuzzer, and build/fuzz/replay-NAME, without.
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CC ?= clang
FUZZ_MODE := -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
FUZZ_LIB_SOURCES := $(filter-out postproc/cli/% postproc/record/%,$(LIB_SOURCES))

# Tracing comparisons helps to guess magic numbers and keywords. Elsewhere it only halves the speed.
FUZZ_PARSERS := $(filter $(addprefix postproc/,dump/% input/% perfdata/% pt/perf_% symbols/%),$(SOURCES))
build/fuzz/%.o: FUZZ_COVERAGE = $(if $(filter $<,$(FUZZ_PARSERS)),,-fno-sanitize-coverage=trace-cmp)

# Warnings are gcc's business: clang's differ, and must not stop a fuzzer from being built.
build/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(filter-out $(WARNINGS),$(FL_CFLAGS)) -w $(SANITIZE) -fsanitize=fuzzer-no-link \
		$(FUZZ_COVERAGE) $(FUZZ_MODE) -MMD -MP -c -o $@ $<

# Linked before the library, it stands in for the one there, which minds checksums.
build/san/tests/fuzz/chunk.o: postproc/dump/chunk.c
	@mkdir -p $(@D)
	$(CC) $(FL_CFLAGS) $(SANITIZE) $(FUZZ_MODE) -MMD -MP -c -o $@ $<

build/fuzz/libfaultline.a: $(FUZZ_LIB_SOURCES:%.c=build/fuzz/%.o)
	$(RM) $@
	$(AR) qcs $@ $^

$(FUZZ_TARGETS:%=build/fuzz/%): build/fuzz/%: build/fuzz/tests/fuzz/%_fuzz.o \
		build/fuzz/tests/fuzz/fuzz.o build/fuzz/libfaultline.a
	$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

$(FUZZ_TARGETS:%=build/fuzz/replay-%): build/fuzz/replay-%: build/san/tests/fuzz/%_fuzz.o \
		$(addprefix build/san/tests/fuzz/,fuzz.o replay.o chunk.o) build/san/libfaultline.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

test-programs: $(FUZZ_TARGETS:%=build/fuzz/replay-%)
