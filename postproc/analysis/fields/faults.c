// SPDX-License-Identifier: GPL-2.0
/* The fields of a fault. docs/faults.md describes them. */
#include "analysis/fields/common.h"
#include "analysis/fields/totals.h"
#include "model/callers.h"

static struct fl_value get_kind(struct fl_subject *subject)
{
	return fl_text_value(fl_kind_name(subject->event->fault.kind));
}

static struct fl_value get_mode(struct fl_subject *subject)
{
	return fl_text_value(fl_mode_name(subject->event->fault.mode));
}

static struct fl_value get_access(struct fl_subject *subject)
{
	return fl_text_value(fl_access_name(subject->event->fault.access));
}

static struct fl_value get_address(struct fl_subject *subject)
{
	return fl_number_value(subject->event->fault.address);
}

static struct fl_value get_region(struct fl_subject *subject)
{
	enum fl_region region = subject->event->fault.region;

	return fl_text_value(region ? fl_region_name(region) : NULL);
}

static struct fl_value get_offset(struct fl_subject *subject)
{
	return fl_number_value(subject->event->fault.offset);
}

static struct fl_value get_deleted(struct fl_subject *subject)
{
	const struct fl_file *file = subject->event->fault.file;

	return file ? fl_number_value(file->deleted) : FL_NO_VALUE;
}

static struct fl_value get_retries(struct fl_subject *subject)
{
	return fl_number_value(subject->event->fault.retries);
}

static struct fl_value get_in_exec(struct fl_subject *subject)
{
	return fl_number_value(!!(subject->event->inside & FL_IN_EXEC));
}

static struct fl_value get_startup(struct fl_subject *subject)
{
	return fl_number_value(subject->op->startup);
}

static const struct fl_field access_fields[] = {
	{ "kind", "KIND", FL_TYPE_TEXT, get_kind, FL_SHOWN },
	{ "mode", "MODE", FL_TYPE_TEXT, get_mode },
	{ "access", "ACCESS", FL_TYPE_TEXT, get_access },
	{ "address", "ADDRESS", FL_TYPE_ADDRESS, get_address, FL_SHOWN_IF_AMPLE_ROOM },
	{ "region", "REGION", FL_TYPE_TEXT, get_region },
	{ "file", "FILE", FL_TYPE_TEXT, fl_get_file, FL_LONG },
	{ "place", "FILE", FL_TYPE_TEXT, fl_get_place,
	  FL_FOR_PEOPLE | FL_FLEETING | FL_SHOWN | FL_LONG },
	{ "offset", "OFFSET", FL_TYPE_OFFSET, get_offset, FL_SHOWN_IF_AMPLE_ROOM },
	{ "deleted", "DELETED", FL_TYPE_BOOL, get_deleted },
	{ "retries", "RETRIES", FL_TYPE_COUNT, get_retries },
	{ "in_exec", "IN EXEC", FL_TYPE_BOOL, get_in_exec },
	{ "startup", "START-UP", FL_TYPE_BOOL, get_startup, FL_NEEDS_HISTORY },
	{},
};

static const struct fl_site *site_of(struct fl_subject *subject)
{
	if (!subject->site)
		subject->site = fl_sites_get(&subject->sites, subject->op);
	return subject->site;
}

static struct fl_value get_ip(struct fl_subject *subject)
{
	return fl_number_value(subject->event->fault.ip.address);
}

static struct fl_value get_symbol(struct fl_subject *subject)
{
	return fl_text_value(site_of(subject)->symbol);
}

static struct fl_value get_function(struct fl_subject *subject)
{
	return fl_text_value(site_of(subject)->function);
}

static struct fl_value get_module(struct fl_subject *subject)
{
	return fl_text_value(site_of(subject)->module);
}

static struct fl_value get_source(struct fl_subject *subject)
{
	return fl_text_value(site_of(subject)->source);
}

static struct fl_value get_line(struct fl_subject *subject)
{
	const struct fl_site *site = site_of(subject);

	return site->source ? fl_number_value(site->line) : FL_NO_VALUE;
}

static struct fl_value get_ip_at(struct fl_subject *subject)
{
	const struct fl_site *site = site_of(subject);

	if (site->source && site->module)
		return fl_printed_value(subject, "%s:%u in %s", basename(site->source), site->line,
					basename(site->module));
	return fl_text_value(site->module ? basename(site->module) : NULL);
}

static const struct fl_field instruction_fields[] = {
	{ "ip", "IP", FL_TYPE_ADDRESS, get_ip },
	{ "symbol", "SYMBOL", FL_TYPE_TEXT, get_symbol, FL_SHOWN_IF_ROOM | FL_LONG },
	{ "function", "FUNCTION", FL_TYPE_TEXT, get_function, FL_LONG },
	{ "module", "MODULE", FL_TYPE_TEXT, get_module, FL_LONG },
	{ "source", "SOURCE", FL_TYPE_TEXT, get_source, FL_LONG },
	{ "line", "LINE", FL_TYPE_INTEGER, get_line },
	{ "ip_at", "AT", FL_TYPE_TEXT, get_ip_at, FL_FOR_PEOPLE | FL_FLEETING | FL_LONG },
	{},
};

static struct fl_value get_why(struct fl_subject *subject)
{
	return fl_text_value(fl_why_name(subject->op->why));
}

static const struct fl_location *dropper_of(struct fl_subject *subject)
{
	const struct fl_location *dropper;

	if (!subject->op->drop)
		return NULL;
	dropper = fl_exact_dropper(subject->op);
	if (!dropper && subject->for_totals) {
		dropper = fl_charged_dropper(subject->op);
		subject->estimated |= dropper != NULL;
	}
	return dropper;
}

static struct fl_value get_dropped_by(struct fl_subject *subject)
{
	return fl_function_value(dropper_of(subject));
}

static struct fl_value get_dropped_by_source(struct fl_subject *subject)
{
	return fl_source_value(dropper_of(subject));
}

static struct fl_value get_dropped_by_line(struct fl_subject *subject)
{
	return fl_line_value(dropper_of(subject));
}

static struct fl_value get_dropped_at(struct fl_subject *subject)
{
	return fl_whereabouts_value(subject, dropper_of(subject));
}

static struct fl_value get_major(struct fl_subject *subject)
{
	return fl_number_value(!!(subject->event->fault.flags & FL_WAS_MAJOR));
}

static struct fl_value get_page_size(struct fl_subject *subject)
{
	u8 shift = subject->event->fault.page_shift;

	return shift && shift < 64 ? fl_number_value(1ULL << shift) : FL_NO_VALUE;
}

#define OF_DROP (FL_NEEDS_CAUSES | FL_NEEDS_STACKS)

static const struct fl_field cause_fields[] = {
	{ "why", "WHY", FL_TYPE_TEXT, get_why, FL_NEEDS_CAUSES | FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "dropped_by", "DROPPED BY", FL_TYPE_TEXT, get_dropped_by, OF_DROP | FL_LONG },
	{ "dropped_by_source", "SOURCE", FL_TYPE_TEXT, get_dropped_by_source, OF_DROP | FL_LONG },
	{ "dropped_by_line", "LINE", FL_TYPE_INTEGER, get_dropped_by_line, OF_DROP },
	{ "dropped_at", "AT", FL_TYPE_TEXT, get_dropped_at,
	  OF_DROP | FL_FOR_PEOPLE | FL_FLEETING | FL_SPARSE | FL_LONG },
	{ "major", "MAJOR", FL_TYPE_BOOL, get_major },
	{ "page_size", "PAGE", FL_TYPE_SIZE, get_page_size },
	{},
};

/* By name, so that one instruction is one group wherever it was loaded. */
static struct fl_identity identify_instruction(struct fl_subject *subject)
{
	const struct fl_site *site = site_of(subject);

	return (struct fl_identity){ (uintptr_t)site->symbol, (uintptr_t)site->module };
}

static const struct fl_key keys[] = {
	{ "ip", "symbol", "ip,function,module,source,line", "symbol,ip_at", identify_instruction },
	{ "function", "function", "module,source,line", "function,ip_at", NULL, FL_PICK_HEAVIEST },
	{ "dropped_by", "dropped_by", "dropped_by_source,dropped_by_line", "dropped_by,dropped_at",
	  NULL, FL_PICK_HEAVIEST },
	{},
};

const struct fl_entity fl_fault_entity = {
	.plural = "faults",
	.ops = BIT(FL_OP_FAULT),
	.fields = (const struct fl_field *const[]){ fl_input_fields, fl_time_fields,
						    fl_thread_fields, access_fields, fl_exe_fields,
						    instruction_fields, fl_scope_fields,
						    fl_file_identity_fields, cause_fields,
						    fl_caller_fields, fl_work_fields, NULL },
	.keys = (const struct fl_key *const[]){ keys, fl_common_keys, NULL },
	.totals = fl_fault_totals,
};
