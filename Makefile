# SPDX-License-Identifier: GPL-2.0
# `make help` lists the targets. The module's own build is in Kbuild.
VERSION := 0.1.0

PREFIX ?= /usr/local
KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build
# The module is for x86-64 alone.
HAVE_HEADERS := $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),$(wildcard $(KDIR)/Makefile))

# Without libipt, which is for x86 alone, the tool does all but decode Intel PT.
ifndef LIBIPT
LIBIPT := $(shell $(CC) $(CPPFLAGS) -E -include intel-pt.h -x c /dev/null >/dev/null 2>&1 && \
	echo yes || echo no)
endif

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Wshadow \
	-Wmissing-prototypes
FL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DFL_VERSION='"$(VERSION)"' -Iinclude -Ipostproc -pthread \
	$(WARNINGS) $(WERROR)
# A newer compiler's new warning should fail the tests, but not a user's build.
test-programs build/san/%: WERROR := -Werror
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
LDLIBS := -ldw -lelf -lzstd -llzma -lz -liberty -lncursesw -ltinfo -lm -pthread

SOURCES := $(sort $(shell find postproc/ -name '*.c'))
ifeq ($(LIBIPT),no)
FL_CFLAGS += -DFL_NO_LIBIPT
SOURCES := $(filter-out postproc/pt/% postproc/input/pt_%,$(SOURCES))
else
LDLIBS += -lipt
endif
LIB_SOURCES := $(filter-out postproc/cli/main.c,$(SOURCES))
UNIT_TESTS := $(patsubst %.c,build/san/%,$(wildcard tests/unit/*_test.c))

.SUFFIXES:
.PHONY: all module man help clean
all: build/faultline $(if $(HAVE_HEADERS),module)
ifeq ($(LIBIPT),no)
	@echo "Built without libipt, so Intel PT cannot be decoded."
endif
ifeq ($(HAVE_HEADERS),)
	@echo "Built build/faultline. No module, as there are no x86-64 kernel headers in $(KDIR)."
endif

help:
	@echo 'make            build/faultline, and faultline.ko if KDIR has kernel headers'
	@echo 'make demo       trace a job in a QEMU guest and print the report'
	@echo 'make demo-pt    open a fault into its calls, with a synthesised Intel PT trace'
	@echo 'make test       unit, KUnit, command-line and guest tests; PARTS=... for some'
	@echo 'make test-deep  every kernel, the long torture, the packages and the fuzzers'
	@echo 'make lint       format and static checks; FILES=... for some'
	@echo 'make bench      costs beside ftrace, bpftrace and perf; PARTS=... for some'
	@echo 'make man        bring docs/faultline.1 up to date with --help'
	@echo 'make install    honours PREFIX and DESTDIR, as does make uninstall'
	@echo 'make deb        the faultline and faultline-dkms packages, in build/deb'

man: build/faultline
	scripts/manpage

# The module's BTF would need pahole, which Debian's headers do not bring, and nothing reads it.
module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) $$(scripts/kernel-compiler $(KDIR)) \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules

build/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

build/san/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FL_CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

# The assembler reads these, so the compiler's dependency lists lack them.
build/obj/postproc/output/markup.o build/san/postproc/output/markup.o: \
	$(wildcard postproc/output/web/*)

build/libfaultline.a: $(LIB_SOURCES:%.c=build/obj/%.o)
build/san/libfaultline.a: $(LIB_SOURCES:%.c=build/san/%.o)
build/libfaultline.a build/san/libfaultline.a:
	$(RM) $@
	$(AR) qcsT $@ $^

build/faultline: build/obj/postproc/cli/main.o build/libfaultline.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

build/san/faultline: build/san/postproc/cli/main.o build/san/libfaultline.a
	$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

# cmocka 2 deprecates assertions whose replacements Debian 12's cmocka lacks.
$(UNIT_TESTS:=.o): WARNINGS += -Wno-deprecated-declarations
$(UNIT_TESTS): %: %.o build/san/libfaultline.a
	$(CC) $(SANITIZE) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS) -lcmocka

clean:
	$(RM) -r build
	$(RM) faultline.ko faultline.mod* faultline.o .*.cmd .module-common.o Module.symvers \
		modules.order $(foreach d,kmod kmod/*,$(wildcard $(d)/*.o $(d)/.*.cmd $(d)/.*.d))

# Each of these scripts installs the packages that it needs, then builds what it runs.
.PHONY: demo test test-deep lint bench deb
demo:
	@scripts/demo
test:
	@scripts/test $(PARTS)
test-deep:
	@scripts/test --deep $(PARTS)
lint:
	@scripts/lint $(FILES)
bench:
	@scripts/bench $(PARTS)
deb:
	@scripts/deb

# A folder of tests/ builds its own programs in a .mk file, and adds them to one of these.
.PHONY: test-programs bench-programs
test-programs: build/faultline build/san/faultline $(UNIT_TESTS)
bench-programs: build/faultline
include $(wildcard tests/*/*.mk)

# For the scripts: `make print-VERSION`.
print-%:
	@: $(info $($*))

TOOL_FILE := $(DESTDIR)$(PREFIX)/bin/faultline
MAN_FILE := $(DESTDIR)$(PREFIX)/share/man/man1/faultline.1
COMPLETION_FILE := $(DESTDIR)$(PREFIX)/share/bash-completion/completions/faultline
HEADER_DIR := $(DESTDIR)$(PREFIX)/include/faultline
MODULE_FILE := $(DESTDIR)/lib/modules/$(KVER)/extra/faultline.ko
DEPMOD := $(if $(DESTDIR),true,/sbin/depmod $(KVER))
# Someone who installs into a home directory cannot install a module, and may not want one.
CAN_INSTALL_MODULE = $(or $(DESTDIR),$(shell test -w /lib/modules/$(KVER) && echo yes))

.PHONY: install install-tool install-module uninstall
install: install-tool $(if $(and $(HAVE_HEADERS),$(CAN_INSTALL_MODULE)),install-module)
ifeq ($(and $(HAVE_HEADERS),$(CAN_INSTALL_MODULE)),)
	@echo "Installed the tool alone: the module takes root, and kernel headers in $(KDIR)."
endif

install-tool: build/faultline
	install -D build/faultline "$(TOOL_FILE)"
	install -D -m 644 docs/faultline.1 "$(MAN_FILE)"
	install -D -m 644 scripts/faultline.bash "$(COMPLETION_FILE)"
	install -D -m 644 -t "$(HEADER_DIR)" include/faultline/*.h

install-module: module
	install -D -m 644 faultline.ko "$(MODULE_FILE)"
	$(DEPMOD)

uninstall:
	$(RM) "$(TOOL_FILE)" "$(MAN_FILE)" "$(COMPLETION_FILE)"
	$(RM) -r "$(HEADER_DIR)"
	if [ -e "$(MODULE_FILE)" ]; then rm "$(MODULE_FILE)" && $(DEPMOD); fi

-include $(shell find build/obj build/san build/fuzz -name '*.d' 2>/dev/null)
