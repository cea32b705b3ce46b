# SPDX-License-Identifier: GPL-2.0
obj-m := faultline.o

faultline-y := $(addprefix kmod/, \
	main.o debugfs.o control.o snapshot.o open_pages.o chunks.o recording.o target.o \
	ring.o buffers.o writer.o wakeup.o clock.o trigger.o \
	slots.o tasks.o cpu_time.o file_table.o files.o paths.o late_put.o places.o \
	fault_stack.o fault.o operation.o exec.o wait.o work.o fills.o marks.o \
	kernel_stack.o stack_choice.o user_stack.o code_map.o)
faultline-$(CONFIG_CGROUPS) += kmod/cgroups.o
faultline-y += $(addprefix kmod/hooks/, \
	hooks.o probes.o sites.o direct.o direct_stubs.o kprobe_guard.o \
	fault_wrapper.o fault_exit.o fault_entry.o causes.o \
	execve.o lifetimes.o mapping_calls.o reads.o sched.o calls.o sampler.o)
faultline-$(CONFIG_LTO_CLANG) += kmod/hooks/lto.o

ccflags-y := -I$(src)/include -include $(src)/kmod/compat/compat.h
asflags-y := -include $(src)/kmod/compat/compat.h
# Tracing the tracer would recurse, and its call sites would cost every fault.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
