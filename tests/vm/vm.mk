# SPDX-License-Identifier: GPL-2.0
.PHONY: vm-workloads
test-programs: vm-workloads

vm-workloads:
	$(MAKE) -C tests/vm/workloads
