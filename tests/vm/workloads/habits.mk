# SPDX-License-Identifier: GPL-2.0
# With the C library as it is shipped, whose allocator's functions mostly have no names.
$(OUT)/bin/habits: LINK := -pthread

# One program, linked against libraries that it does not use, with and without the linker's help.
UNUSED_LIBRARIES := -ldw -lelf -lzstd -lz -llzma -lncursesw -lm -lfuse3 -lresolv
all: $(OUT)/bin/many_libraries $(OUT)/bin/libraries_as_needed

$(OUT)/bin/many_libraries: NEEDED := -Wl,--no-as-needed
$(OUT)/bin/libraries_as_needed: NEEDED := -Wl,--as-needed
$(OUT)/bin/many_libraries $(OUT)/bin/libraries_as_needed:
	@mkdir -p $(@D)
	echo 'int main(void) { return 0; }' | $(CC) -x c -o $@ - $(NEEDED) $(UNUSED_LIBRARIES)
