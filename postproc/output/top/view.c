// SPDX-License-Identifier: GPL-2.0
#include "output/top/view.h"

#include <ctype.h>
#include <curses.h>

#include "output/prose.h"
#include "output/top/printed.h"

#define MIN_COLUMNS 60
#define MIN_LINES 16
#define DOTS "..."

/* The lines of the screen, from the top. */
enum { TITLE_LINE, TOTALS_LINE, TABS_LINE = TOTALS_LINE + FL_TOP_TOTALS + 2, TABLE_LINE };

/* Where the columns of figures end, and where the others start. */
enum { COUNT_END = 10, TIME_END = 19, P99_END = 28, MAX_END = 37, SHARE_END = 44, BAR_AT = 45 };
enum { AGO_END = COUNT_END, TOOK_END = TIME_END, PID_END = P99_END, COMM_AT = PID_END + 2 };

enum { ACCENT_PAIR = 1, WARNING_PAIR };
#define ACCENT COLOR_PAIR(ACCENT_PAIR)
#define WARNING (COLOR_PAIR(WARNING_PAIR) | A_BOLD)
#define HEADING A_BOLD

static const char help[] =
	"Keys\n"
	"\n"
	"1 to 6       Group faults by program, cgroup, file, kind, why or caller\n"
	"Left, Right  The grouping beside this one\n"
	"s            Sort by time, count, p99 or the slowest\n"
	"t            Switch between rates now, and totals since the start\n"
	"PgUp, PgDn   Scroll the table\n"
	"Space        Pause or go on. The recording does not pause\n"
	"Up, Down     Choose a slow operation or an exec\n"
	"Tab          Go to the other of those two lists\n"
	"Enter        Tell the story of the one that is chosen\n"
	"w            Save recent history as a dump, for the other commands\n"
	"q            Quit\n"
	"\n"
	"TIME/S       Time inside operations each second, added up over all threads\n"
	"SHARE        The row's part of all the time in faults\n"
	"Others       Forks, exits, and calls that map and unmap memory\n";

void fl_top_choose_colours(void)
{
	const char *no_color = getenv("NO_COLOR");

	if ((no_color && *no_color) || start_color() == ERR || use_default_colors() == ERR)
		return;
	init_pair(ACCENT_PAIR, COLOR_CYAN, -1);
	init_pair(WARNING_PAIR, COLOR_RED, -1);
}

static int width_of(const char *text)
{
	return (int)fl_text_width(text);
}

static bool is_inside_character(const char *byte)
{
	return (*byte & 0xc0) == 0x80;
}

/* Gives the column after @text. */
static int put(int line, int column, attr_t style, const char *text)
{
	attron(style);
	mvaddstr(line, column, text);
	attroff(style);
	return column + width_of(text);
}

static void put_ending_at(int line, int end, attr_t style, const char *text)
{
	put(line, FL_MAX(0, end - width_of(text)), style, text);
}

/* A path that is too long loses its first folders, and any other name its middle. */
static void put_name(int line, int column, int room, attr_t style, const char *name)
{
	const char *tail = *name == '/' && width_of(name) > room ? name : NULL;
	struct fl_buf fitted = {};

	while (tail && width_of(DOTS) + width_of(tail) > room)
		tail = strchr(tail + 1, '/');
	if (tail)
		fl_buf_printf(&fitted, DOTS "%s", tail);
	else
		fl_text_fit(&fitted, name, room);
	put(line, column, style, fl_buf_string(&fitted));
	fl_buf_deinit(&fitted);
}

/* What is too long loses its end. */
static void put_cut(int line, int column, int room, attr_t style, const char *text)
{
	const int room_before_dots = room - (int)strlen(DOTS);
	struct fl_buf start = {};

	if (room_before_dots <= 0)
		return;
	fl_buf_add_string(&start, text);
	if (width_of(text) > room) {
		start.size = FL_MIN(start.size, (size_t)room * MB_CUR_MAX);
		while (is_inside_character(text + start.size) ||
		       width_of(fl_buf_string(&start)) > room_before_dots)
			start.size--;
		fl_buf_add_string(&start, DOTS);
	}
	put(line, column, style, fl_buf_string(&start));
	fl_buf_deinit(&start);
}

static void fill_line(int line, attr_t style)
{
	mvhline(line, 0, ' ' | style, COLS);
}

static const struct fl_top_figures *figures_of(const struct fl_top_view *view)
{
	return &view->frame.moment.periods[view->period];
}

static void draw_title(struct fl_top_view *view)
{
	const struct fl_top_moment *moment = &view->frame.moment;
	const u64 seconds = moment->now_ns / FL_NS_PER_SEC;
	struct fl_buf state = {};
	int end = COLS - 1, start;

	fill_line(TITLE_LINE, A_REVERSE);
	start = put(TITLE_LINE, 1, A_REVERSE | A_BOLD, "faultline top") + 2;
	fl_buf_printf(&state, "%s%llu:%02llu:%02llu", view->paused ? "PAUSED at " : "",
		      seconds / 3600, seconds / 60 % 60, seconds % 60);
	put_ending_at(TITLE_LINE, end, A_REVERSE, fl_buf_string(&state));
	end -= (int)state.size + 2;
	if (moment->lost_events) {
		state.size = 0;
		fl_buf_printf(&state, " %s events lost ",
			      fl_format_count(moment->lost_events).text);
		put_ending_at(TITLE_LINE, end, A_REVERSE | WARNING, fl_buf_string(&state));
		end -= (int)state.size + 2;
	}
	put_cut(TITLE_LINE, start, end - start, A_REVERSE, fl_buf_string(&view->target));
	fl_buf_deinit(&state);
}

/* The column that @sorted names is marked, unless that is FL_TOP_ORDERS. */
static void draw_figure_headings(const struct fl_top_view *view, int line, enum fl_top_order sorted)
{
	const bool rates = view->period == FL_TOP_INTERVAL;
	const struct {
		int end;
		const char *text;
	} headings[FL_TOP_ORDERS] = {
		[FL_BY_COUNT] = { COUNT_END, rates ? "COUNT/S" : "COUNT" },
		[FL_BY_TIME] = { TIME_END, rates ? "TIME/S" : "TIME" },
		[FL_BY_P99] = { P99_END, "P99" },
		[FL_BY_MAX] = { MAX_END, "MAX" },
	};

	for (enum fl_top_order order = 0; order < FL_TOP_ORDERS; order++) {
		const int start = headings[order].end - width_of(headings[order].text);

		put(line, start, order == sorted ? HEADING | ACCENT : HEADING,
		    headings[order].text);
		if (order == sorted)
			put(line, start - 1, HEADING | ACCENT, "▼");
	}
}

static void draw_figures(const struct fl_top_view *view, int line, const struct fl_top_row *row)
{
	const u64 over_ns = view->period == FL_TOP_INTERVAL ? figures_of(view)->duration_ns :
							      FL_NS_PER_SEC;
	const u64 count = fl_per_second(row->count, over_ns);
	const u64 time_ns = row->count ? fl_per_second(row->total_ns, over_ns) : FL_UNKNOWN;

	put_ending_at(line, COUNT_END, A_NORMAL,
		      row->count && !count ? "<1" : fl_format_count(count).text);
	put_ending_at(line, TIME_END, A_NORMAL, fl_format_duration(time_ns).text);
	put_ending_at(line, P99_END, A_NORMAL, fl_format_duration(row->p99_ns).text);
	put_ending_at(line, MAX_END, A_NORMAL, fl_format_duration(row->max_ns).text);
}

static void draw_totals(const struct fl_top_view *view)
{
	static const char *const labels[FL_TOP_TOTALS] = { "Faults", "Execs", "Others" };
	const struct fl_top_figures *figures = figures_of(view);
	char period[64] = "SINCE THE START";

	if (view->period == FL_TOP_INTERVAL)
		snprintf(period, sizeof(period), "IN THE LAST %s",
			 fl_format_duration(figures->duration_ns).text);
	draw_figure_headings(view, TOTALS_LINE, FL_TOP_ORDERS);
	put(TOTALS_LINE, MAX_END + 2, HEADING, period);
	for (int i = 0; i < FL_TOP_TOTALS; i++) {
		draw_figures(view, TOTALS_LINE + 1 + i, &figures->totals[i]);
		put(TOTALS_LINE + 1 + i, MAX_END + 2, A_NORMAL, labels[i]);
	}
}

static void draw_tabs(const struct fl_top_view *view)
{
	int column = COLS < 80 ? 0 : put(TABS_LINE, 1, HEADING, "Faults by ");

	for (enum fl_top_grouping grouping = 0; grouping < FL_TOP_GROUPINGS; grouping++) {
		const bool chosen = grouping == view->grouping;
		const attr_t style = chosen ? A_REVERSE | ACCENT : A_NORMAL;
		const char key[] = { ' ', (char)('1' + grouping), ' ', '\0' };

		column = put(TABS_LINE, column, style | ACCENT, key);
		column = put(TABS_LINE, column, style, fl_top_grouping_names[grouping]);
		column = put(TABS_LINE, column, style, " ");
	}
}

static u64 sort_key(const struct fl_top_row *row, enum fl_top_order order)
{
	const u64 keys[FL_TOP_ORDERS] = {
		[FL_BY_TIME] = row->total_ns,
		[FL_BY_COUNT] = row->count,
		[FL_BY_P99] = row->p99_ns,
		[FL_BY_MAX] = row->max_ns,
	};

	return keys[order] == FL_UNKNOWN ? 0 : keys[order];
}

static int compare_rows(const void *a, const void *b, void *order)
{
	const struct fl_top_row *x = a, *y = b;
	const enum fl_top_order *by = order;

	/* Names are in the order of the rows as they came. */
	return FL_COMPARE(sort_key(y, *by), sort_key(x, *by)) ?: FL_COMPARE(x->name, y->name);
}

static int bar_width(void)
{
	return COLS < 80 ? 0 : COLS < 110 ? 5 : 15;
}

static int name_column(void)
{
	return BAR_AT + bar_width() + 1;
}

static void draw_share(int line, u64 part, u64 whole)
{
	int halves = whole ? (int)(2.0 * bar_width() * part / whole + 0.5) : 0;

	put_ending_at(line, SHARE_END, A_NORMAL, fl_format_share(part, whole).text);
	for (int column = BAR_AT; halves > 0; halves -= 2)
		column = put(line, column, ACCENT, halves > 1 ? "█" : "▌");
}

static void draw_table_heading(const struct fl_top_view *view, const struct fl_top_table *table)
{
	const size_t last = view->first_row + view->page_size;
	struct fl_buf name = {};

	for (const char *letter = fl_top_grouping_names[view->grouping]; *letter; letter++)
		fl_buf_add_byte(&name, toupper(*letter));
	if (table->estimated_ns)
		fl_buf_add_string(&name, ", estimated");
	if (table->count > (size_t)view->page_size && view->first_row)
		fl_buf_printf(&name, " (%d-%zu of %zu)", view->first_row + 1, last, table->count);
	else if (table->count > (size_t)view->page_size)
		fl_buf_printf(&name, " (%zu of %zu)", last, table->count);
	draw_figure_headings(view, TABLE_LINE, view->order);
	put_ending_at(TABLE_LINE, SHARE_END, HEADING, "SHARE");
	put_cut(TABLE_LINE, name_column(), COLS - name_column(), HEADING, fl_buf_string(&name));
	fl_buf_deinit(&name);
}

/* The first of @count things to draw in @room, as near to @wanted as leaves no room unused. */
static int first_to_draw(int wanted, int count, int room)
{
	return FL_MAX(0, FL_MIN(wanted, count - room));
}

static void draw_table(struct fl_top_view *view, int room)
{
	const struct fl_top_table *table = &figures_of(view)->tables[view->grouping];
	const u64 whole_ns = figures_of(view)->totals[FL_TOP_ALL_FAULTS].total_ns;
	struct fl_top_row *rows;

	view->page_size = room;
	view->first_row = first_to_draw(view->first_row, (int)table->count, room);
	draw_table_heading(view, table);
	if (!table->count) {
		put(TABLE_LINE + 1, COUNT_END - (int)strlen("COUNT/S"), A_DIM,
		    view->period == FL_TOP_INTERVAL ?
			    "No faults now. Press t for those since the start." :
			    "No faults yet.");
		return;
	}
	rows = view->frame.rows.items + table->first;
	qsort_r(rows, table->count, sizeof(*rows), compare_rows, &view->order);
	for (int i = 0; i < FL_MIN(room, (int)table->count); i++) {
		const struct fl_top_row *row = &rows[view->first_row + i];
		const int line = TABLE_LINE + 1 + i;

		draw_figures(view, line, row);
		draw_share(line, row->total_ns, whole_ns);
		put_name(line, name_column(), COLS - name_column(), A_NORMAL,
			 fl_frame_text(&view->frame, row->name));
	}
}

static int comm_width(void)
{
	return COLS < 110 ? 10 : 15;
}

/* Only the slow operations have a column for the task's name: an exec's command line gives it. */
static int what_column(enum fl_top_list list)
{
	return list == FL_TOP_SLOW && COLS >= 80 ? COMM_AT + comm_width() + 1 : COMM_AT;
}

static void draw_entry(const struct fl_top_view *view, int line, enum fl_top_list list,
		       const struct fl_top_entry *entry, attr_t style)
{
	const struct fl_top_frame *frame = &view->frame;
	const u64 ago_ns = frame->moment.now_ns - FL_MIN(frame->moment.now_ns, entry->start_ns);
	const int what_at = what_column(list);
	char text[32];

	fill_line(line, style);
	snprintf(text, sizeof(text), "%.1f s", (double)ago_ns / FL_NS_PER_SEC);
	put_ending_at(line, AGO_END, style, text);
	put_ending_at(line, TOOK_END, style, fl_format_duration(entry->duration_ns).text);
	snprintf(text, sizeof(text), "%d", entry->pid);
	put_ending_at(line, PID_END, style, text);
	put_cut(line, COMM_AT, what_at - COMM_AT - 1, style, fl_frame_text(frame, entry->comm));
	put_cut(line, what_at, COLS - what_at, style, fl_frame_text(frame, entry->what));
}

/* @selected is an index in the list, and may be outside it. */
static void draw_list(const struct fl_top_view *view, int line, int room, enum fl_top_list list,
		      int selected)
{
	const struct fl_top_entries *entries = &view->frame.moment.lists[list];
	const int count = (int)entries->count;
	const int first = selected < count ? first_to_draw(selected - room + 1, count, room) : 0;
	char heading[80] = "LATEST EXECS";

	if (list == FL_TOP_SLOW)
		snprintf(heading, sizeof(heading), "LATEST SLOW OPERATIONS (%s or more)",
			 fl_format_duration(view->frame.moment.slow_ns).text);
	put_ending_at(line, AGO_END, HEADING, "AGO");
	put_ending_at(line, TOOK_END, HEADING, "TOOK");
	put_ending_at(line, PID_END, HEADING, "PID");
	put_cut(line, COMM_AT, COLS - COMM_AT, HEADING, heading);
	if (!count)
		put(line + 1, COMM_AT, A_DIM, "None yet.");
	for (int i = first; i < FL_MIN(count, first + room); i++)
		draw_entry(view, line + 1 + i - first, list, &entries->items[i],
			   i == selected ? A_REVERSE : A_NORMAL);
}

/* @keys has a key and then what it does, over and over, and ends in NULL. */
static void draw_keys(const char *const *keys)
{
	fill_line(LINES - 1, A_REVERSE);
	for (int column = 1; *keys; keys += 2) {
		if (column + width_of(keys[0]) + 1 + width_of(keys[1]) >= COLS)
			return;
		column = put(LINES - 1, column, A_REVERSE | A_BOLD, keys[0]) + 1;
		column = put(LINES - 1, column, A_REVERSE, keys[1]) + 2;
	}
}

static void draw_tables(struct fl_top_view *view)
{
	const int slow_count = (int)view->frame.moment.lists[FL_TOP_SLOW].count;
	/* A list has a heading, and a blank line above it if there is room. The last line is keys.
	 */
	const int gap = LINES >= 24;
	const int rows = LINES - 1 - (TABLE_LINE + 1) - FL_TOP_LISTS * (1 + gap);
	const int slow_rows = rows * 3 / 10, exec_rows = rows / 5;
	const int table_rows = rows - slow_rows - exec_rows;
	const int slow_line = TABLE_LINE + 1 + table_rows + gap;

	draw_totals(view);
	draw_tabs(view);
	draw_table(view, table_rows);
	draw_list(view, slow_line, slow_rows, FL_TOP_SLOW, view->selected);
	draw_list(view, slow_line + 1 + slow_rows + gap, exec_rows, FL_TOP_EXECS,
		  view->selected - slow_count);
	draw_keys((const char *[]){ "?", "help", "q", "quit", "s", "sort", "t",
				    view->period == FL_TOP_INTERVAL ? "totals" : "rates", "Space",
				    view->paused ? "go on" : "pause", "↑↓", "choose", "Enter",
				    "story", "w", "save", NULL });
}

/* Where the text of a story's line starts, after its label or its times. */
static size_t hanging_indent(const char *line, size_t size)
{
	size_t indent = 0;

	for (size_t at = 2; at < FL_MIN(size, (size_t)COLS / 3); at++)
		if (line[at - 2] == ' ' && line[at - 1] == ' ' && line[at] != ' ')
			indent = at;
	return indent ?: strlen("Label    ");
}

/* The bytes of @line that fit in @room, up to a space if there is one. Wide text breaks early. */
static size_t bytes_that_fit(const char *line, size_t size, size_t room)
{
	size_t end = room;

	if (size <= room)
		return size;
	while (end > room / 2 && line[end] != ' ')
		end--;
	if (line[end] == ' ')
		return end;
	for (end = room; is_inside_character(line + end);)
		end--;
	return end;
}

/* Append the lines of @text, broken to the screen's width, each with a NUL. Gives their number. */
static int wrap(struct fl_buf *lines, const char *text)
{
	int count = 0;

	while (*text) {
		const char *end = strchrnul(text, '\n');
		const size_t hanging = hanging_indent(text, end - text);
		size_t indent = 0;

		do {
			const size_t size = bytes_that_fit(text, end - text, COLS - indent);

			fl_buf_printf(lines, "%*s%.*s%c", (int)indent, "", (int)size, text, '\0');
			count++;
			text += size;
			text += strspn(text, " ");
			indent = hanging;
		} while (text < end);
		text = *end ? end + 1 : end;
	}
	return count;
}

static void draw_text(struct fl_top_view *view, const char *text)
{
	struct fl_buf lines = {};
	const int count = wrap(&lines, text), room = LINES - 2;
	const char *line = fl_buf_string(&lines);

	view->page_size = room;
	view->first_line = first_to_draw(view->first_line, count, room);
	for (int i = 0; i < FL_MIN(count, view->first_line + room); i++, line += strlen(line) + 1)
		if (i >= view->first_line)
			put(1 + i - view->first_line, 0, i ? A_NORMAL : HEADING, line);
	draw_keys((const char *[]){ "Esc", "back", "w", "save", count > room ? "↑↓" : NULL,
				    view->first_line + room < count ? "scroll for more" : "scroll",
				    NULL });
	fl_buf_deinit(&lines);
}

static const char *selected_story(const struct fl_top_view *view)
{
	const struct fl_top_entries *lists = view->frame.moment.lists;
	const int slow_count = (int)lists[FL_TOP_SLOW].count;
	const struct fl_top_entry *entry =
		view->selected < slow_count ?
			&lists[FL_TOP_SLOW].items[view->selected] :
			&lists[FL_TOP_EXECS].items[view->selected - slow_count];

	return fl_frame_text(&view->frame, entry->story);
}

/* Over the bottom of the screen, on as many lines as it needs. */
static void draw_message(struct fl_top_view *view)
{
	struct fl_buf lines = {};
	const int count = FL_MIN(wrap(&lines, fl_buf_string(&view->message)), LINES / 4);
	const char *text = fl_buf_string(&lines);

	for (int line = LINES - count; line < LINES; line++, text += strlen(text) + 1) {
		fill_line(line, A_NORMAL);
		put(line, 0, view->message_warns ? WARNING : ACCENT | A_BOLD, text);
	}
	fl_buf_deinit(&lines);
}

void fl_top_draw(struct fl_top_view *view)
{
	erase();
	if (COLS < MIN_COLUMNS || LINES < MIN_LINES) {
		mvprintw(0, 0, "top needs %d columns\nand %d lines. q quits.", MIN_COLUMNS,
			 MIN_LINES);
		refresh();
		return;
	}
	draw_title(view);
	if (view->page == FL_TOP_HELP)
		draw_text(view, help);
	else if (view->page == FL_TOP_STORY)
		draw_text(view, selected_story(view));
	else if (view->has_frame)
		draw_tables(view);
	else
		put(TOTALS_LINE + 1, 1, A_DIM, "Recording. The first figures are on their way.");
	draw_message(view);
	refresh();
}
