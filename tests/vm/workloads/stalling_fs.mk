# SPDX-License-Identifier: GPL-2.0
$(OUT)/bin/stalling_fs: LINK := -pthread
$(OUT)/bin/stalling_fs: LIBS := -lfuse3
