// SPDX-License-Identifier: GPL-2.0
// A table that sorts by any column whose heading is pressed.
/* global html, emptyNote */
/* exported SortableTable */
"use strict";

/*
 * A column has a `title`, cell(row), and optionally value(row) to sort by, a `width` in pixels,
 * `number` to align it right or a `style` for its heading, `sorted` if it is the one to start
 * with, and decorate(line, row) to change the row's element. A row with `last` stays at the end.
 * When the rows change, the keyboard's focus goes to the one with the same `id`.
 */
class SortableTable {
	constructor(container, columns, whenEmpty) {
		this.columns = columns;
		this.sorted = columns.find((column) => column.sorted);
		this.descending = true;
		this.headings = columns.map((column) => this.heading(column));
		this.body = html("tbody");
		this.table = html(
			"table",
			{},
			html("thead", {}, html("tr", {}, this.headings)),
			this.body,
		);
		this.note = emptyNote(whenEmpty);
		container.append(this.table, this.note);
	}

	heading(column) {
		const click = () => {
			this.descending = column === this.sorted ? !this.descending : !column.text;
			this.sorted = column;
			this.show(this.rows);
		};

		return html(
			column.number ? "th.number" : `th.${column.style ?? ""}`,
			{ scope: "col", style: { width: column.width ? `${column.width}px` : "" } },
			column.value ? html("button", { click }, column.title) : column.title,
		);
	}

	compare(a, b) {
		const [left, right] = [a, b].map(this.sorted.value);
		const order = this.sorted.text ? left.localeCompare(right) : left - right;

		return Boolean(a.last) - Boolean(b.last) || (this.descending ? -order : order);
	}

	line(row) {
		const line = html(
			"tr",
			{ "data-name": row.id },
			this.columns.map((column) =>
				html(column.number ? "td.number" : "td", {}, column.cell(row)),
			),
		);

		for (const column of this.columns) column.decorate?.(line, row);
		return line;
	}

	show(rows) {
		const focused = this.body.querySelector("button:focus")?.closest("tr").dataset.name;

		this.rows = rows;
		this.headings.forEach((heading, i) => {
			if (this.columns[i] === this.sorted)
				heading.setAttribute(
					"aria-sort",
					this.descending ? "descending" : "ascending",
				);
			else heading.removeAttribute("aria-sort");
		});
		this.body.replaceChildren(
			...[...rows]
				.sort((a, b) => this.compare(a, b))
				.map((row) => this.line(row)),
		);
		[...this.body.querySelectorAll("button")]
			.find((button) => button.closest("tr").dataset.name === focused)
			?.focus({ preventScroll: true });
		this.table.classList.toggle("hide", !rows.length);
		this.note.classList.toggle("hide", rows.length > 0);
	}
}
