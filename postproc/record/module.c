// SPDX-License-Identifier: GPL-2.0
#include "record/module.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#include <faultline/control.h>
#include <faultline/mark.h>

#include "base/source.h"
#include "record/kernel_files.h"

#define SIGNING_ADVICE "sign it with a key that the kernel trusts, or turn Secure Boot off"

/* With symbol versions on, the kernel itself would accept a module built for a near relative. */
static enum fl_status check_release(struct fl_context *context, const char *path,
				    struct fl_error *err)
{
	static const char key[] = "vermagic=";
	struct fl_source module;
	enum fl_status status = fl_source_open(context, &module, path, err);
	const char *built_for = NULL;
	struct utsname running;
	const u8 *found;

	if (status)
		return status;
	found = module.size ? memmem(module.data, module.size, key, strlen(key)) : NULL;
	if (found) {
		const char *magic = (const char *)found + strlen(key);

		magic = fl_intern_field(context, magic,
					(const char *)module.data + module.size - magic);
		built_for = fl_intern_bytes(context, magic, strcspn(magic, " "));
	}
	fl_source_close(&module);
	uname(&running);
	if (!built_for)
		return fl_fail(err, FL_E_CORRUPT,
			       "%s: is not a kernel module; build faultline.ko with `make`", path);
	if (strcmp(built_for, running.release) != 0)
		return fl_fail(
			err, FL_E_UNSUPPORTED,
			"%s: was built for kernel %s, and this is %s; rebuild it with `make`", path,
			built_for, running.release);
	return FL_OK;
}

static enum fl_status load_file(struct fl_context *context, const char *path, struct fl_error *err)
{
	enum fl_status status = check_release(context, path, err);
	int fd, cause;

	if (status)
		return status;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	cause = fd < 0 || syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	if (fd >= 0)
		close(fd);
	if (!cause || cause == EEXIST)
		return FL_OK;
	if (cause == EPERM || cause == EKEYREJECTED || cause == ENOKEY)
		return fl_fail(
			err, FL_E_SYSTEM,
			"%s: the kernel refuses to load it (%s), as it does under lockdown; %s",
			path, strerror(cause), SIGNING_ADVICE);
	return fl_fail(err, FL_E_SYSTEM,
		       "%s: cannot be loaded (%s); see dmesg, and rebuild it for this kernel with "
		       "`make`",
		       path, strerror(cause));
}

/* In a build tree, the module is beside the program or one level up. */
static const char *find_built_module(struct fl_context *context)
{
	char path[PATH_MAX + sizeof("/faultline.ko")];
	ssize_t size = readlink("/proc/self/exe", path, PATH_MAX);

	for (int level = 0; level < 2 && size > 0; level++) {
		char *slash = memrchr(path, '/', size);

		if (!slash)
			break;
		size = slash - path;
		snprintf(slash, sizeof(path) - size, "/faultline.ko");
		if (!access(path, R_OK))
			return fl_intern(context, path);
	}
	return NULL;
}

static bool modprobe(const char *option)
{
	char *const argv[] = { "modprobe", "--quiet", (char *)option, "faultline", NULL };
	posix_spawn_file_actions_t quiet;
	int status = -1;
	pid_t pid;

	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (!posix_spawn(&pid, "/sbin/modprobe", &quiet, NULL, argv, environ) ||
	    !posix_spawnp(&pid, "modprobe", &quiet, NULL, argv, environ))
		waitpid(pid, &status, 0);
	posix_spawn_file_actions_destroy(&quiet);
	return !status;
}

static enum fl_status load(struct fl_context *context, struct fl_error *err)
{
	const char *path = getenv("FAULTLINE_MODULE");

	path = path && *path ? path : find_built_module(context);
	if (path)
		return load_file(context, path, err);
	if (modprobe("--"))
		return FL_OK;
	if (modprobe("--dry-run"))
		return fl_fail(err, FL_E_SYSTEM,
			       "the kernel refuses to load the faultline module; see dmesg, and "
			       "under lockdown " SIGNING_ADVICE);
	return fl_fail(err, FL_E_SYSTEM,
		       "there is no faultline module for this kernel; install its headers and run "
		       "`make`, or set FAULTLINE_MODULE to faultline.ko");
}

enum fl_status fl_check_root(struct fl_error *err)
{
	return geteuid() ? fl_fail(err, FL_E_SYSTEM, "recording needs root; run it with sudo") :
			   FL_OK;
}

/* The device serves where debugfs is not mounted, or lockdown forbids it. */
static int open_control(void)
{
	char *debugfs = fl_find_mount("debugfs");
	int fd = -1, cause = ENOENT;

	if (debugfs) {
		char *path = fl_asprintf("%s/faultline/control", debugfs);

		fd = open(path, O_RDWR | O_CLOEXEC);
		cause = errno;
		free(path);
		free(debugfs);
	}
	if (fd < 0)
		fd = open(FL_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		errno = cause;
	return fd;
}

enum fl_status fl_module_open(struct fl_context *context, int *fd, struct fl_error *err)
{
	*fd = open_control();
	if (*fd < 0 && access("/sys/module/faultline", F_OK) && load(context, err))
		return FL_E_SYSTEM;
	if (*fd < 0)
		*fd = open_control();
	if (*fd >= 0)
		return FL_OK;
	switch (errno) {
	case ENOENT:
		return fl_fail(err, FL_E_SYSTEM,
			       "debugfs is not mounted, and there is no " FL_DEVICE_PATH
			       "; run: mount -t debugfs none /sys/kernel/debug");
	case EPERM:
		return fl_fail(err, FL_E_SYSTEM,
			       "kernel lockdown forbids using debugfs, and " FL_DEVICE_PATH
			       " is missing or barred; in a container, pass that device in");
	case EACCES:
		return fl_fail(err, FL_E_SYSTEM,
			       "recording needs CAP_SYS_ADMIN; run it as root outside any user "
			       "namespace, or in a privileged container");
	default:
		return fl_fail_errno(err, "cannot open the module's control file");
	}
}

void fl_module_mark(const char *name)
{
	struct fl_mark_request request = { .size = sizeof(request) };
	int control = geteuid() ? -1 : open_control();

	snprintf(request.name, sizeof(request.name), "%s", name);
	if (control < 0 || ioctl(control, FL_IOC_MARK, &request))
		faultline_mark(name);
	if (control >= 0)
		close(control);
}
