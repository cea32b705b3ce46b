// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "base/buf.h"
#include "symbols/demangle.h"

static void spells_each_name_in_full_and_bare(void **state)
{
	static const char *const names[][3] = {
		{ "_ZN4shop4Cart3addEi", "shop::Cart::add(int)", "shop::Cart::add" },
		{ "_Z5parsev.cold", "parse() [clone .cold]", "parse" },
		{ "parse.part.0.isra.0", "parse.part.0.isra.0", "parse" },
		{ "wait_bit.llvm.6056126507005696324", "wait_bit", "wait_bit" },
		{ "read@@GLIBC_2.2.5", "read", "read" },
		{ "_Znwm@plt", "operator new(unsigned long)@plt", "operator new@plt" },
		{ "main.partition", "main.partition", "main.partition" },
	};
	struct fl_context context = {};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_string_equal(fl_demangle(&context, names[i][0]), names[i][1]);
		assert_string_equal(fl_demangle_bare(&context, names[i][0]), names[i][2]);
	}
	fl_context_deinit(&context);
}

/* Each parameter is a template of the one before, twice over: 2^34 names in all. */
static void leaves_a_name_that_would_fill_memory_mangled(void **state)
{
	struct fl_context context = {};
	struct fl_buf symbol = {};

	fl_buf_add_string(&symbol, "_Z1f1aIiiE");
	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWX"; *digit; digit++)
		fl_buf_printf(&symbol, "S_IS%c_S%c_E", *digit, *digit);
	assert_string_equal(fl_demangle(&context, fl_buf_string(&symbol)), (char *)symbol.data);
	fl_buf_deinit(&symbol);
	fl_context_deinit(&context);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spells_each_name_in_full_and_bare),
		cmocka_unit_test(leaves_a_name_that_would_fill_memory_mangled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
