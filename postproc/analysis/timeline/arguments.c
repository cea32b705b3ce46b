// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/arguments.h"

u64 fl_name_number(struct fl_name_numbers *numbers, const char *name)
{
	u64 *number;

	if (!name)
		return 0;
	number = fl_map_get(&numbers->numbers, (uintptr_t)name, 0);
	if (unlikely(!number)) {
		*fl_vec_push(&numbers->names) = name;
		number = fl_arena_alloc(&numbers->storage, sizeof(*number));
		*number = numbers->names.count;
		fl_map_put(&numbers->numbers, (uintptr_t)name, 0, number);
	}
	return *number;
}

const char *fl_numbered_name(const struct fl_name_numbers *numbers, u64 number)
{
	return number && number <= numbers->names.count ? numbers->names.items[number - 1] : NULL;
}

void fl_name_numbers_deinit(struct fl_name_numbers *numbers)
{
	fl_vec_deinit(&numbers->names);
	fl_map_deinit(&numbers->numbers);
	fl_arena_deinit(&numbers->storage);
}

static void pack_key(struct fl_packer *packer, const char *key, enum fl_argument_type type)
{
	fl_buf_add_varint(&packer->packed,
			  fl_name_number(&packer->keys, key) * FL_ARG_TYPE_COUNT + type);
}

static void pack(struct fl_packer *packer, const char *key, enum fl_argument_type type, u64 value)
{
	pack_key(packer, key, type);
	fl_buf_add_varint(&packer->packed, value);
}

void fl_pack_name(struct fl_packer *packer, const char *key, const char *name)
{
	if (name)
		pack(packer, key, FL_ARG_NAME, fl_name_number(&packer->names, name));
}

void fl_pack_text(struct fl_packer *packer, const char *key, const char *text)
{
	if (!text)
		return;
	pack_key(packer, key, FL_ARG_TEXT);
	fl_buf_add(&packer->packed, text, strlen(text) + 1);
}

void fl_pack_number(struct fl_packer *packer, const char *key, u64 number)
{
	if (number != FL_UNKNOWN)
		pack(packer, key, FL_ARG_NUMBER, number);
}

void fl_pack_signed(struct fl_packer *packer, const char *key, s64 number)
{
	pack(packer, key, FL_ARG_SIGNED, number);
}

void fl_pack_address(struct fl_packer *packer, const char *key, u64 address)
{
	if (address != FL_UNKNOWN)
		pack(packer, key, FL_ARG_ADDRESS, address);
}

void fl_pack_flag(struct fl_packer *packer, const char *key, bool flag)
{
	if (flag)
		pack(packer, key, FL_ARG_TRUE, 1);
}

bool fl_unpack_argument(const struct fl_packer *packer, struct fl_cursor *packed,
			struct fl_argument *argument)
{
	u64 key;

	if (!fl_cursor_varint(packed, &key))
		return false;
	*argument = (struct fl_argument){
		.key = fl_numbered_name(&packer->keys, key / FL_ARG_TYPE_COUNT),
		.type = key % FL_ARG_TYPE_COUNT,
	};
	if (argument->type == FL_ARG_TEXT)
		return (argument->text = fl_cursor_string(packed));
	if (!fl_cursor_varint(packed, &argument->number))
		return false;
	if (argument->type == FL_ARG_NAME)
		argument->text = fl_numbered_name(&packer->names, argument->number);
	return true;
}

void fl_packer_deinit(struct fl_packer *packer)
{
	fl_name_numbers_deinit(&packer->keys);
	fl_name_numbers_deinit(&packer->names);
	fl_buf_deinit(&packer->packed);
}
