// SPDX-License-Identifier: GPL-2.0
#include "output/top/screen.h"

#include <curses.h>
#include <locale.h>

#include "base/text.h"
#include "output/top/view.h"

#define ESCAPE 033
#define CONTROL_L 014
/* Until this has passed, an escape may be the start of a key's sequence. */
#define ESCAPE_DELAY_MS 25

struct fl_screen {
	SCREEN *terminal;
	struct fl_top_view view;
	struct fl_buf held_frame; /* the latest that came during the pause */
};

struct fl_screen *fl_screen_create(FILE *in, FILE *out, const char *target,
				   const struct fl_top_choice *choice)
{
	struct fl_screen *screen;
	const char *move_cursor;
	SCREEN *terminal;

	/* As all our output is, whatever locale sudo has left us. */
	setlocale(LC_CTYPE, "C.UTF-8");
	terminal = newterm(NULL, out, in);
	if (!terminal)
		return NULL;
	move_cursor = tigetstr("cup");
	if (!move_cursor) {
		endwin();
		delscreen(terminal);
		return NULL;
	}
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	fl_top_choose_colours();

	screen = fl_calloc(1, sizeof(*screen));
	screen->terminal = terminal;
	screen->view.period = choice->period;
	screen->view.grouping = choice->grouping;
	screen->view.selected = FL_NO_SELECTION;
	fl_text_visible(&screen->view.target, target, strlen(target));
	fl_top_draw(&screen->view);
	return screen;
}

void fl_screen_destroy(struct fl_screen *screen, struct fl_top_choice *choice)
{
	choice->grouping = screen->view.grouping;
	endwin();
	delscreen(screen->terminal);
	fl_top_frame_deinit(&screen->view.frame);
	fl_buf_deinit(&screen->view.target);
	fl_buf_deinit(&screen->view.message);
	fl_buf_deinit(&screen->held_frame);
	free(screen);
}

static void show_held_frame(struct fl_screen *screen)
{
	struct fl_buf *held = &screen->held_frame;

	if (held->size)
		screen->view.has_frame |= fl_top_frame_read(
			&screen->view.frame, fl_cursor_over(held->data, held->size, "frame", 0));
	held->size = 0;
}

void fl_screen_take_frame(struct fl_screen *screen, struct fl_cursor bytes)
{
	screen->held_frame.size = 0;
	fl_buf_add(&screen->held_frame, bytes.next, fl_cursor_left(&bytes));
	if (screen->view.paused)
		return;
	show_held_frame(screen);
	fl_top_draw(&screen->view);
}

void fl_screen_say(struct fl_screen *screen, enum fl_severity severity, const char *text)
{
	screen->view.message.size = 0;
	fl_text_visible(&screen->view.message, text, strlen(text));
	screen->view.message_warns = severity == FL_WARNING;
	fl_top_draw(&screen->view);
}

static void resume(struct fl_screen *screen)
{
	screen->view.paused = false;
	screen->view.selected = FL_NO_SELECTION;
	show_held_frame(screen);
}

/* It pauses too, or the row would be gone before it could be opened. */
static void move_selection(struct fl_top_view *view, int step)
{
	const struct fl_top_entries *lists = view->frame.moment.lists;
	const int count = (int)(lists[FL_TOP_SLOW].count + lists[FL_TOP_EXECS].count);

	if (!count)
		return;
	view->paused = true;
	view->selected = FL_MAX(0, FL_MIN(view->selected + step, count - 1));
}

static void select_other_list(struct fl_top_view *view)
{
	const int first_exec = (int)view->frame.moment.lists[FL_TOP_SLOW].count;

	move_selection(view, (view->selected < first_exec ? first_exec : 0) - view->selected);
}

static void open_page(struct fl_top_view *view, enum fl_top_page page)
{
	view->page = page;
	view->first_line = 0;
}

static void regroup(struct fl_top_view *view, int grouping)
{
	view->grouping = (grouping + FL_TOP_GROUPINGS) % FL_TOP_GROUPINGS;
	view->first_row = 0;
}

static void press_on_tables(struct fl_screen *screen, int key)
{
	struct fl_top_view *view = &screen->view;

	switch (key) {
	case '1' ... '0' + FL_TOP_GROUPINGS:
		regroup(view, key - '1');
		break;
	case KEY_LEFT:
	case KEY_RIGHT:
		regroup(view, (int)view->grouping + (key == KEY_LEFT ? -1 : 1));
		break;
	case 's':
		view->order = (view->order + 1) % FL_TOP_ORDERS;
		view->first_row = 0;
		break;
	case 't':
		view->period = (view->period + 1) % FL_TOP_PERIODS;
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		view->first_row += key == KEY_PPAGE ? -view->page_size : view->page_size;
		break;
	case ' ':
	case 'p':
		view->paused = !view->paused;
		if (!view->paused)
			resume(screen);
		break;
	case ESCAPE:
		resume(screen);
		break;
	case KEY_UP:
	case KEY_DOWN:
		move_selection(view, key == KEY_UP ? -1 : 1);
		break;
	case '\t':
		select_other_list(view);
		break;
	case '\n':
	case KEY_ENTER:
		move_selection(view, 0);
		if (view->selected != FL_NO_SELECTION)
			open_page(view, FL_TOP_STORY);
		break;
	case '?':
	case 'h':
		open_page(view, FL_TOP_HELP);
		break;
	default:
		break;
	}
}

static void press_on_text(struct fl_top_view *view, int key)
{
	switch (key) {
	case KEY_UP:
	case KEY_DOWN:
		view->first_line += key == KEY_UP ? -1 : 1;
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
	case ' ':
		view->first_line += key == KEY_PPAGE ? -view->page_size : view->page_size;
		break;
	case ESCAPE:
	case 'q':
	case '\n':
	case KEY_ENTER:
	case KEY_LEFT:
		view->page = FL_TOP_TABLES;
		break;
	default:
		break;
	}
}

enum fl_screen_request fl_screen_read_keys(struct fl_screen *screen)
{
	struct fl_top_view *view = &screen->view;

	for (int key; (key = getch()) != ERR;) {
		if (key != KEY_RESIZE)
			view->message.size = 0;
		if (key == 'w')
			return FL_SCREEN_SAVE;
		if (key == 'q' && view->page == FL_TOP_TABLES)
			return FL_SCREEN_QUIT;
		if (key == CONTROL_L || key == KEY_RESIZE)
			clearok(curscr, true);
		else if (view->page == FL_TOP_TABLES)
			press_on_tables(screen, key);
		else
			press_on_text(view, key);
		fl_top_draw(view);
	}
	return FL_SCREEN_NOTHING;
}
