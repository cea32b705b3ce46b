# SPDX-License-Identifier: GPL-2.0
build/san/tests/symbols/lookup: build/san/tests/symbols/lookup.o build/san/libfaultline.a
	$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

test-programs: build/san/tests/symbols/lookup
