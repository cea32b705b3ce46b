// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"
#include "output/profile/flame.h"
#include "output/markup.h"
#include "output/profile/palette.h"
#include "output/profile/weight.h"

/* In pixels. The script fits the graph to its window; the page's width is for other viewers. */
#define PAGE_WIDTH 1200
#define MARGIN 10
#define GRAPH_WIDTH (PAGE_WIDTH - 2 * MARGIN)
#define HEADER_HEIGHT 64
#define FOOTER_HEIGHT 56
#define ROW_HEIGHT 17
#define NARROWEST 0.1
/* These two are in web/flame.js too, which redraws the same frames. */
#define CHARACTER_WIDTH 6.7
#define TEXT_INSET 3

static unsigned int graph_height(const struct fl_flame *flame)
{
	return (flame->depth + 1) * ROW_HEIGHT;
}

/* The offset of the character after the first @count of @text, which is valid UTF-8. */
static size_t skip_characters(const char *text, size_t count)
{
	size_t offset = 0;

	for (; text[offset]; offset++)
		if ((text[offset] & 0xc0) != 0x80 && !count--)
			break;
	return offset;
}

/* A label loses its directory or its module first, and then its end. */
static void write_fitted(FILE *out, const char *label, double width)
{
	double room = (width - 2 * TEXT_INSET) / CHARACTER_WIDTH;
	struct fl_buf visible = {};
	char *text;

	if (room < 3)
		return;
	fl_text_visible(&visible, label, strlen(label));
	text = (char *)fl_buf_string(&visible);
	if (text[skip_characters(text, room)]) {
		char *mark = *text == '/' ? strrchr(text, '/') : strchr(text, '`');

		text = mark ? mark + 1 : text;
	}
	/* Three characters or more go, so the dots fit in their place. */
	if (text[skip_characters(text, room)])
		memcpy(text + skip_characters(text, room - 2), "..", sizeof(".."));
	fl_markup_text(out, text);
	fl_buf_deinit(&visible);
}

static void write_tooltip(FILE *out, const struct fl_flame *flame,
			  const struct fl_flame_frame *frame, const struct fl_unit *unit)
{
	u64 whole = flame->frames.items[0].total;

	fl_markup_text(out, frame->label);
	fprintf(out, " (%s ", fl_format_weight_grouped(frame->total, unit).text);
	fl_markup_text(out, unit->name);
	if (frame->depth)
		fprintf(out, ", %.2f%%", whole ? 100.0 * frame->total / whole : 0);
	else
		fputs(", 100%", out);
	if (flame->compares && frame->old_total)
		fprintf(out, "; was %s, %+.1f%%",
			fl_format_weight_grouped(frame->old_total, unit).text,
			100.0 * frame->total / frame->old_total - 100);
	else if (flame->compares)
		fputs("; new", out);
	fputc(')', out);
}

static void write_frames(FILE *out, const struct fl_flame *flame, const struct fl_unit *unit)
{
	double scale = (double)GRAPH_WIDTH / (fl_flame_width(&flame->frames.items[0]) ?: 1);

	fprintf(out, "<g id=\"frames\" class=\"flame\" transform=\"translate(%d,%d)\">\n", MARGIN,
		HEADER_HEIGHT);
	fl_vec_for_each(frame, &flame->frames) {
		double width = frame->depth ? fl_flame_width(frame) * scale : GRAPH_WIDTH;
		double x = frame->start * scale;
		unsigned int y = (flame->depth - frame->depth) * ROW_HEIGHT;

		if (width < NARROWEST)
			continue;
		fprintf(out, "<g data-frame=\"%td\"><title>", frame - flame->frames.items);
		write_tooltip(out, flame, frame, unit);
		fprintf(out,
			"</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" "
			"fill=\"#%06x\"/><text x=\"%.2f\" y=\"%u\">",
			x, y, width, ROW_HEIGHT - 1, fl_frame_color(flame, frame), x + TEXT_INSET,
			y + ROW_HEIGHT - 5);
		write_fitted(out, frame->label, width);
		fputs("</text></g>\n", out);
	}
	fputs("</g>\n", out);
}

static void write_header(FILE *out, const char *title, const char *subtitle)
{
	fputs("<text id=\"title\" x=\"50%\" y=\"26\">", out);
	fl_markup_text(out, title);
	fputs("</text>\n<text id=\"subtitle\" x=\"50%\" y=\"46\">", out);
	fl_markup_text(out, subtitle);
	fprintf(out,
		"</text>\n"
		"<text id=\"unzoom\" class=\"button hide\" x=\"%d\" y=\"26\">Reset Zoom</text>\n"
		"<text id=\"search\" class=\"button\" x=\"100%%\" dx=\"%d\" y=\"26\">Search</text>\n"
		"<text id=\"ignorecase\" class=\"button\" x=\"100%%\" dx=\"%d\" y=\"26\">ic</text>\n",
		MARGIN, -MARGIN - 28, -MARGIN);
}

static void write_footer(FILE *out, const struct fl_flame *flame)
{
	unsigned int y = HEADER_HEIGHT + graph_height(flame) + 18;
	struct fl_swatch legend[FL_MAX_SWATCHES];
	size_t count = fl_flame_legend(flame, legend);
	double x = MARGIN;

	fprintf(out,
		"<text id=\"details\" x=\"%d\" y=\"%u\"/>\n"
		"<text id=\"matched\" x=\"100%%\" dx=\"%d\" y=\"%u\"/>\n"
		"<g id=\"legend\">\n",
		MARGIN, y, -MARGIN, y + 24);
	for (size_t i = 0; i < count; i++) {
		fprintf(out,
			"<circle cx=\"%.0f\" cy=\"%u\" r=\"5\" fill=\"#%06x\"/>"
			"<text x=\"%.0f\" y=\"%u\">%s</text>\n",
			x + 5, y + 20, legend[i].color, x + 14, y + 24, legend[i].meaning);
		x += 28 + strlen(legend[i].meaning) * CHARACTER_WIDTH;
	}
	fputs("</g>\n", out);
}

static void write_data(FILE *out, const struct fl_flame *flame, const struct fl_unit *unit)
{
	struct fl_json json = { .out = out, .visible = true };

	fputs("<metadata id=\"data\"><![CDATA[", out);
	fl_json_begin_object(&json, NULL);
	fl_json_uint(&json, "margin", MARGIN);
	fl_json_uint(&json, "rowHeight", ROW_HEIGHT);
	fl_json_real(&json, "narrowest", NARROWEST);
	fl_flame_to_json(&json, flame, unit);
	fl_json_end_object(&json);
	fputs("]]></metadata>\n", out);
}

void fl_write_flame_svg(FILE *out, const struct fl_flame *flame, const struct fl_unit *unit,
			const char *title, const char *subtitle)
{
	unsigned int height = HEADER_HEIGHT + graph_height(flame) + FOOTER_HEIGHT;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		"viewBox=\"0 0 %d %u\">\n<style><![CDATA[\n",
		PAGE_WIDTH, height, PAGE_WIDTH, height);
	fl_write_template(out, "flame.css", NULL, NULL);
	fl_write_template(out, "svg.css", NULL, NULL);
	fputs("]]></style>\n<rect id=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fcfbf9\"/>\n",
	      out);
	write_header(out, title, subtitle);
	write_frames(out, flame, unit);
	write_footer(out, flame);
	write_data(out, flame, unit);
	fputs("<script><![CDATA[\n", out);
	fl_write_template(out, "format.js", NULL, NULL);
	fl_write_template(out, "flame.js", NULL, NULL);
	fl_write_template(out, "svg.js", NULL, NULL);
	fputs("]]></script>\n</svg>\n", out);
}
