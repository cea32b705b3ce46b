# SPDX-License-Identifier: GPL-2.0
VERSION := 0.1.0

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers -Wshadow -Wmissing-prototypes
FL_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DFL_VERSION='"$(VERSION)"' -Iinclude -Ipostproc -pthread \
	$(WARNINGS)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
LDLIBS := -ldw -lelf -lipt -lzstd -lz -liberty -lm -pthread

SOURCES := $(wildcard postproc/*/*.c)
LIB_SOURCES := $(filter-out postproc/cli/main.c,$(SOURCES))
UNIT_TESTS := $(patsubst %.c,build/san/%,$(wildcard tests/unit/*_test.c))

.PHONY: all clean
all: build/faultline

build/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

build/san/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FL_CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

build/libfaultline.a: $(LIB_SOURCES:%.c=build/obj/%.o)
build/san/libfaultline.a: $(LIB_SOURCES:%.c=build/san/%.o)
build/libfaultline.a build/san/libfaultline.a:
	$(RM) $@
	$(AR) qcs $@ $^

build/faultline: build/obj/postproc/cli/main.o build/libfaultline.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

build/san/faultline: build/san/postproc/cli/main.o build/san/libfaultline.a
	$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

$(UNIT_TESTS): %: %.o build/san/libfaultline.a
	$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS) -lcmocka

clean:
	$(RM) -r build

-include $(wildcard build/obj/*/*/*.d build/san/*/*/*.d)
