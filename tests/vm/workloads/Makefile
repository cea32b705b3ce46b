# SPDX-License-Identifier: GPL-2.0
# Each NAME.c becomes a program on the guests' PATH. A NAME.mk beside it can set FLAGS for
# $(OUT)/NAME.o, LINK and LIBS for $(OUT)/bin/NAME, or add other targets to `all`.
OUT ?= ../../../build/vm/workloads
FLAGS := -std=gnu11 -D_GNU_SOURCE -I../../../include -O1 -g -Wall -Wextra -Werror \
	-Wno-unused-parameter -Wshadow -Wmissing-prototypes
# Static, since loading libraries is slow under emulation and would add faults of its own.
LINK := -static -pthread
SHARED := $(OUT)/workload.o $(OUT)/region.o
PROGRAMS := $(patsubst %.c,$(OUT)/bin/%,$(filter-out workload.c region.c,$(wildcard *.c)))

.PHONY: all
.SUFFIXES:
.SECONDARY:
all: $(PROGRAMS)

$(OUT)/bin:
	mkdir -p $@

$(OUT)/%.o: %.c | $(OUT)/bin
	$(CC) $(FLAGS) -MMD -MP -c -o $@ $<

$(OUT)/bin/%: $(OUT)/%.o $(SHARED)
	$(CC) $(LINK) -o $@ $(filter %.o,$^) $(LIBS)

$(OUT)/bin/fexit: LINK :=
$(OUT)/bin/fexit: LIBS := -lbpf

$(OUT)/bin/mock_pt: mock_pt.c | $(OUT)/bin
	$(CC) $(FLAGS) -shared -fPIC -o $@ $<

BARE := -static -nostdlib -ffreestanding -fno-pie -fno-stack-protector -Wl,--entry=start
$(OUT)/bin/nothing $(OUT)/bin/relay: $(OUT)/bin/%: %.c | $(OUT)/bin
	$(CC) $(FLAGS) $(BARE) -o $@ $<

$(OUT)/bin/compat32: compat32.c | $(OUT)/bin
	$(CC) $(FLAGS) $(BARE) -m32 -o $@ $<

include $(wildcard *.mk $(OUT)/*.d)
