# SPDX-License-Identifier: GPL-2.0
# Static, since loading libraries is slow under emulation and would add faults of its own.
OUT ?= ../../../build/vm/workloads
FLAGS := -std=gnu11 -D_GNU_SOURCE -I../../../include -O1 -g -Wall -Wextra -Werror \
	-Wno-unused-parameter -Wshadow -Wmissing-prototypes
BARE := -static -nostdlib -ffreestanding -fno-pie -fno-stack-protector -Wl,--entry=start
SHARED := $(OUT)/workload.o $(OUT)/region.o
PROGRAMS := $(patsubst %.c,$(OUT)/bin/%,$(filter-out workload.c region.c,$(wildcard *.c)))
HEADERS := $(wildcard *.h ../../../include/faultline/*.h)

.PHONY: all
.SECONDARY: $(SHARED)
all: $(PROGRAMS)

$(OUT)/bin:
	mkdir -p $@

$(OUT)/%.o: %.c $(HEADERS) | $(OUT)/bin
	$(CC) $(FLAGS) -c -o $@ $<

$(OUT)/bin/%: %.c $(SHARED)
	$(CC) $(FLAGS) -static -pthread -o $@ $^

$(OUT)/bin/fexit: fexit.c $(SHARED)
	$(CC) $(FLAGS) -o $@ $^ -lbpf

$(OUT)/bin/mock_pt: mock_pt.c | $(OUT)/bin
	$(CC) $(FLAGS) -shared -fPIC -o $@ $<

$(OUT)/bin/nothing $(OUT)/bin/relay: $(OUT)/bin/%: %.c | $(OUT)/bin
	$(CC) $(FLAGS) $(BARE) -o $@ $<

$(OUT)/bin/compat32: compat32.c | $(OUT)/bin
	$(CC) $(FLAGS) $(BARE) -m32 -o $@ $<
