// SPDX-License-Identifier: GPL-2.0
#include "output/terminal.h"

#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/text.h"

#define DEFAULT_WIDTH 80
#define ELLIPSIS "..."

const char *fl_style(FILE *out, enum fl_style style)
{
	static const char *const codes[] = {
		[FL_PLAIN] = "\033[0m", [FL_BOLD] = "\033[1m",	 [FL_DIM] = "\033[2m",
		[FL_RED] = "\033[31m",	[FL_GREEN] = "\033[32m", [FL_YELLOW] = "\033[33m",
	};
	const char *no_color = getenv("NO_COLOR");
	const char *term = getenv("TERM");

	if ((no_color && *no_color) || !term || !strcmp(term, "dumb") || !isatty(fileno(out)))
		return "";
	return codes[style];
}

size_t fl_terminal_width(FILE *out)
{
	struct winsize size;

	if (ioctl(fileno(out), TIOCGWINSZ, &size))
		return 0;
	/* A serial console does not know its size. */
	return size.ws_col ?: DEFAULT_WIDTH;
}

/*
 * Output is UTF-8 whatever the user's locale. Setting that locale for the whole program would slow
 * every fnmatch(), so it is used here alone.
 */
static int wide_character_width(u32 codepoint)
{
	static locale_t utf8;
	locale_t previous;
	int width;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	width = wcwidth((wchar_t)codepoint);
	uselocale(previous);
	return width;
}

/* Step over one character, and give its width. */
static size_t next_character(const char **text)
{
	u32 codepoint;
	size_t length = (u8)(**text) < 0x80 ? 0 :
					      fl_utf8_decode(*text, strnlen(*text, 4), &codepoint);
	int width = length ? wide_character_width(codepoint) : 1;

	*text += length ?: 1;
	return width < 0 ? 1 : width;
}

size_t fl_text_width(const char *text)
{
	size_t width = 0;

	while (*text)
		width += next_character(&text);
	return width;
}

size_t fl_text_fit(struct fl_buf *out, const char *text, size_t width)
{
	size_t rest = fl_text_width(text);
	size_t used = strlen(ELLIPSIS);
	const char *next = text;

	if (rest <= width || width <= used) {
		fl_buf_add_string(out, text);
		return rest;
	}
	/* Most of the room goes to the end, where a path has its file's name. */
	for (const char *after = next;; next = after) {
		size_t step = next_character(&after);

		if (used + step > strlen(ELLIPSIS) + (width - strlen(ELLIPSIS)) / 3)
			break;
		used += step;
		rest -= step;
	}
	fl_buf_add(out, text, next - text);
	fl_buf_add_string(out, ELLIPSIS);
	while (*next && used + rest > width)
		rest -= next_character(&next);
	fl_buf_add_string(out, next);
	return used + rest;
}
