# SPDX-License-Identifier: GPL-2.0
# The last three keep each function under its own name.
AS_SHIPPED := -O2 -fomit-frame-pointer -fPIE -fno-ipa-cp -fno-ipa-sra -fno-ipa-icf
PLUGINS := $(OUT)/bin/first_plugin.so $(OUT)/bin/other_plugin.so

all: $(PLUGINS) $(addprefix $(OUT)/bin/,callers_stripped callers_cc callers_go callers_32)

$(OUT)/callers.o: FLAGS += $(AS_SHIPPED)
$(OUT)/bin/callers: LINK := -pie -pthread

$(OUT)/bin/callers_stripped: $(OUT)/bin/callers
	strip -o $@ $<

$(PLUGINS): $(OUT)/bin/%.so: callers/plugin.c | $(OUT)/bin
	$(CC) $(FLAGS) $(AS_SHIPPED) -DNAME=$* -shared -fPIC -o $@ $<

$(OUT)/bin/callers_cc: callers/vector.cc | $(OUT)/bin
	$(CXX) -g $(AS_SHIPPED) -o $@ $<

$(OUT)/bin/callers_go: callers/slice.go | $(OUT)/bin
	go build -ldflags='-s -w' -o $@ $<

$(OUT)/bin/callers_32: callers/narrow.c | $(OUT)/bin
	$(CC) $(FLAGS) $(BARE) -O2 -fomit-frame-pointer -m32 -o $@ $<
