// SPDX-License-Identifier: GPL-2.0
#include "output/markup.h"

#include "base/text.h"

/* Every file in web/. */
#define ASSETS(X)        \
	X(charts, css)   \
	X(choice, js)    \
	X(costs, js)     \
	X(dom, js)       \
	X(files, js)     \
	X(flame, css)    \
	X(flame, js)     \
	X(flames, js)    \
	X(format, js)    \
	X(groups, js)    \
	X(heatmap, js)   \
	X(kinds, js)     \
	X(offsets, js)   \
	X(page, css)     \
	X(processes, js) \
	X(report, html)  \
	X(report, js)    \
	X(series, js)    \
	X(slowest, js)   \
	X(story, js)     \
	X(summary, js)   \
	X(svg, css)      \
	X(svg, js)       \
	X(table, js)     \
	X(tables, css)   \
	X(timechart, js)

/* The path is from the top of the checkout, where make runs the assembler. */
#define EMBED(stem, type)                                                                 \
	asm(".pushsection .rodata\nfl_web_" #stem "_" #type ":\n"                         \
	    ".incbin \"postproc/output/web/" #stem "." #type "\"\n.byte 0\n.popsection"); \
	extern const char fl_web_##stem##_##type[] __attribute__((visibility("hidden")));
#define ROW(stem, type) { #stem "." #type, fl_web_##stem##_##type },

ASSETS(EMBED)

static const struct {
	const char *name;
	const char *text;
} assets[] = { ASSETS(ROW) };

static const char *find_asset(const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(assets); i++)
		if (strlen(assets[i].name) == length && !memcmp(assets[i].name, name, length))
			return assets[i].text;
	return NULL;
}

void fl_write_template(FILE *out, const char *name, void (*fill)(void *argument), void *argument)
{
	const char *text = find_asset(name, strlen(name));
	const char *open;

	while (fill && (open = strstr(text, "{{"))) {
		const char *close = strstr(open, "}}");
		const char *asset = find_asset(open + 2, close - open - 2);

		fwrite(text, 1, open - text, out);
		if (asset)
			fputs(asset, out);
		else
			fill(argument);
		text = close + 2;
	}
	fputs(text, out);
}

void fl_markup_text(FILE *out, const char *text)
{
	struct fl_buf visible = {};

	fl_text_visible(&visible, text, strlen(text));
	for (text = fl_buf_string(&visible); *text; text++) {
		size_t plain = strcspn(text, "&<>\"");

		fwrite(text, 1, plain, out);
		text += plain;
		if (!*text)
			break;
		fputs(*text == '&' ? "&amp;" :
		      *text == '<' ? "&lt;" :
		      *text == '>' ? "&gt;" :
				     "&quot;",
		      out);
	}
	fl_buf_deinit(&visible);
}
