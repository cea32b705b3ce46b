# SPDX-License-Identifier: GPL-2.0
obj-m := faultline.o

faultline-y := $(addprefix kmod/, \
	main.o debugfs.o control.o snapshot.o chunks.o recording.o \
	ring.o buffers.o writer.o wakeup.o clock.o trigger.o \
	slots.o files.o paths.o pagetable.o places.o stack.o fault.o exec.o wait.o)
faultline-y += $(addprefix kmod/hooks/, \
	hooks.o probes.o ftrace_guard.o direct.o direct_stubs.o fault_exit.o fault_entry.o \
	causes.o execve.o tasks.o sched.o calls.o sampler.o)

ccflags-y := -I$(src)/include -include $(src)/kmod/compat/compat.h
asflags-y := -include $(src)/kmod/compat/compat.h
# Tracing the tracer would recurse, and its call sites would cost every fault.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
