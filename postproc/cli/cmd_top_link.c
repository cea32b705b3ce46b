// SPDX-License-Identifier: GPL-2.0
#include "cli/cmd_top_link.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/clock.h"

/* An analyst that owes an answer, and uses no CPU time for this long, is stuck. */
#define PATIENCE_NS (5 * FL_NS_PER_SEC)

static const struct fl_file_table *files_of(const struct fl_link *link)
{
	return &link->history->recorder->session.files;
}

static enum fl_status start_analyst(struct fl_link *link, struct fl_error *err)
{
	link->brief.read_jit_maps = !link->refuse_all;
	link->last_file_sent = 0;
	fl_history_rewind(link->history);
	if (!fl_helper_start(&link->analyst, fl_run_analyst, &link->brief, NULL, 0))
		return fl_fail_errno(err, "cannot start a process to add up the events");
	return FL_OK;
}

enum fl_status fl_link_init(struct fl_link *link, struct fl_history *history, u64 slow_ns,
			    struct fl_error *err)
{
	const struct fl_recorder *recorder = history->recorder;
	void *shared = mmap(NULL, sizeof(*link->brief.file_in_use), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	*link = (struct fl_link){
		.history = history,
		.brief = { .info = recorder->session.info,
			   .slow_ns = slow_ns,
			   .nice = recorder->old_nice },
	};
	if (shared == MAP_FAILED)
		return fl_fail_errno(err, "cannot start a process to add up the events");
	link->brief.file_in_use = shared;
	return start_analyst(link, err);
}

void fl_link_deinit(struct fl_link *link)
{
	fl_helper_stop(&link->analyst);
	if (link->brief.file_in_use)
		munmap((void *)link->brief.file_in_use, sizeof(*link->brief.file_in_use));
	fl_buf_deinit(&link->answer);
}

static enum fl_status send_question(struct fl_link *link, struct fl_error *err)
{
	struct fl_analyst_question *question = &link->question;
	const struct fl_traced_file *files =
		fl_file_table_since(files_of(link), &link->last_file_sent, &question->file_count);
	FILE *memfd = fl_memfd_create();

	if (!memfd)
		return fl_fail_errno(err, "cannot hand the events over to be added up");
	for (size_t i = 0; i < question->file_count; i++) {
		fwrite(&files[i].info, sizeof(files[i].info), 1, memfd);
		fwrite(files[i].path, 1, files[i].info.path_size, memfd);
	}
	for (const struct fl_page *page; (page = fl_history_read(link->history));)
		fwrite(page, 1, page->size, memfd);
	link->asking = true;
	link->idle_ns = 0;
	/* The next step notices an analyst that has died. */
	if (!fl_memfd_send(link->analyst.socket, question, sizeof(*question), memfd) &&
	    errno != EPIPE)
		return fl_fail_errno(err, "cannot hand the events over to be added up");
	return FL_OK;
}

enum fl_status fl_link_ask(struct fl_link *link, const struct fl_analyst_question *question,
			   struct fl_error *err)
{
	link->question = *question;
	return send_question(link, err);
}

struct pollfd fl_link_awaited(const struct fl_link *link)
{
	return (struct pollfd){ link->asking ? link->analyst.socket : -1, POLLIN, 0 };
}

static bool is_refused(const struct fl_link *link, const struct fl_file_info *info)
{
	for (int i = 0; i < link->refusal_count; i++) {
		const struct fl_file_refusal *refusal = &link->refusals[i];

		if (refusal->device == info->device &&
		    (refusal->whole_device || refusal->inode == info->inode))
			return true;
	}
	return link->refuse_all;
}

static void lend_file(const struct fl_link *link, u32 id)
{
	const struct fl_traced_file *file = fl_file_table_get(files_of(link), id);
	struct fl_lent_file lent = { .refused = true, .file.fd = -1 };

	if (file && !is_refused(link, &file->info))
		lent = (struct fl_lent_file){ .file = *file };
	fl_helper_send(link->analyst.socket, &lent, sizeof(lent), lent.file.fd);
}

static void give_up_on(struct fl_link *link, const struct fl_traced_file *file, bool stalled)
{
	struct fl_context *context = link->history->recorder->context;

	if (!file || link->refusal_count == FL_MAX_ANALYST_FAILURES) {
		link->refuse_all = true;
		fl_warn(context, "reading the programs %s, so none of them has symbols",
			stalled ? "stalled" : "crashed or ran out of memory");
		return;
	}
	link->refusals[link->refusal_count++] = (struct fl_file_refusal){
		.inode = file->info.inode, .device = file->info.device, .whole_device = stalled
	};
	fl_warn(context, "%s: %s", file->path,
		stalled ? "its file system does not answer, so the programs on it have no symbols" :
			  "reading it crashed or ran out of memory, so it has no symbols");
}

static enum fl_status replace_analyst(struct fl_link *link, bool stalled, struct fl_error *err)
{
	const u32 culprit = *link->brief.file_in_use;

	fl_helper_stop(&link->analyst);
	if (link->refuse_all)
		return fl_fail(err, FL_E_SYSTEM,
			       "adding up the events crashed, or ran out of memory");
	give_up_on(link, fl_file_table_get(files_of(link), culprit), stalled);
	return start_analyst(link, err) ?: send_question(link, err);
}

/* Idle time is counted in our own steps, so that Ctrl-Z or a pause of the machine adds little. */
static enum fl_status check_health(struct fl_link *link, struct fl_error *err)
{
	u64 cpu_ns;

	if (link->refuse_all || fl_now_ns() - link->looked_ns < FL_LINK_PERIOD_NS)
		return FL_OK;
	link->looked_ns = fl_now_ns();
	cpu_ns = fl_helper_cpu_ns(&link->analyst);
	link->idle_ns = cpu_ns == link->cpu_ns ? link->idle_ns + FL_LINK_PERIOD_NS : 0;
	link->cpu_ns = cpu_ns;
	return link->idle_ns >= PATIENCE_NS ? replace_analyst(link, true, err) : FL_OK;
}

enum fl_status fl_link_step(struct fl_link *link, struct fl_error *err)
{
	while (link->asking) {
		struct fl_analyst_message message;
		int fd;
		ssize_t size = fl_helper_receive(link->analyst.socket, &message, sizeof(message),
						 MSG_DONTWAIT, &fd);

		if (size < 0 && errno == EAGAIN)
			return check_health(link, err);
		if (size != sizeof(message))
			return replace_analyst(link, false, err);
		switch (message.type) {
		case FL_ANALYST_WARNS:
			fl_warn(link->history->recorder->context, "%s", message.warning.text);
			break;
		case FL_ANALYST_NEEDS_FILE:
			lend_file(link, message.file_id);
			break;
		case FL_ANALYST_ANSWERS:
			link->asking = false;
			if (!fl_memfd_read(fd, &link->answer))
				return fl_fail_errno(err, "cannot read the totals");
			return FL_END;
		}
	}
	return FL_OK;
}
