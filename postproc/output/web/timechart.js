// SPDX-License-Identifier: GPL-2.0
// Charts on the recording's time axis, across which a pointer or the keyboard selects a range.
/* global html, svg, percent, showTooltip, hideTooltip */
/* exported axis, timeAxis, Marks, plot, timeChart */
"use strict";

// `ticks` are [share of the width, label].
function axis(ticks) {
	return html(
		"div.axis",
		{},
		ticks.map(([share, label]) =>
			html(
				`span.tick.${share < 0.02 ? "first" : share > 0.97 ? "last" : ""}`,
				{ style: { left: percent(share, 1) } },
				label,
			),
		),
	);
}

function timeAxis(range, fromNs, toNs, mostTicks) {
	const least = (toNs - fromNs) / mostTicks;
	const scale = 10 ** Math.max(0, Math.floor(Math.log10(least)));
	const step = [1, 2, 5, 10].find((factor) => factor * scale >= least) * scale;
	const ticks = [];

	for (let ns = Math.ceil(fromNs / step) * step; ns <= toNs; ns += step)
		ticks.push([(ns - fromNs) / (toNs - fromNs), `${range.seconds(ns, step)} s`]);
	return axis(ticks);
}

// Rectangles, gathered into one path for each paint: there can be tens of thousands.
class Marks {
	constructor(width, height) {
		this.width = width;
		this.height = height;
		this.paths = new Map();
	}

	// `y` counts upwards.
	add(x, y, width, height, color, opacity = 1) {
		const key = `${opacity.toFixed(2)} ${color}`;

		if (!this.paths.has(key)) this.paths.set(key, { color, opacity, pieces: [] });
		this.paths
			.get(key)
			.pieces.push(`M${x} ${this.height - y}h${width}v${-height}h${-width}z`);
	}

	// A cell of a heat map. Even a single fault has to show, so the scale is logarithmic.
	addCell(x, y, color, count, most) {
		const level = most > 1 ? Math.log(count) / Math.log(most) : 1;

		this.add(x, y, 1, 1, color, 0.5 + (0.5 * Math.round(level * 10)) / 10);
	}

	draw(className) {
		const viewBox = `0 0 ${this.width} ${this.height}`;

		return svg(
			"svg",
			{
				viewBox,
				preserveAspectRatio: "none",
				class: className,
				"aria-hidden": true,
			},
			[...this.paths.values()].map(({ color, opacity, pieces }) =>
				svg("path", {
					d: pieces.join(""),
					style: { fill: color, opacity },
				}),
			),
		);
	}
}

/*
 * `ticks` are [y, label], and describe(slot, y) gives a tooltip's lines. With filledRows(slot), which
 * gives the rows that have something in them, lowest first, the keyboard can move among those.
 */
function plot({ marks, height, ticks, caption, describe, filledRows }) {
	const cursor = html("div.row-cursor.hide", { style: { height: percent(1, marks.height) } });
	const element = html(
		"div.plot",
		{ style: { height: `${height}px` } },
		ticks.map(([y, label]) =>
			html(
				"div.tick",
				{ style: { bottom: percent(y, marks.height) } },
				html("span", {}, label),
			),
		),
		marks.draw(),
		cursor,
	);
	let row = null; // the keyboard's

	function describeAt(slot, clientY) {
		const box = element.getBoundingClientRect();

		if (clientY === null) return describe(slot, row);
		if (clientY <= box.top || clientY >= box.bottom) return null;
		return describe(
			slot,
			Math.floor(((box.bottom - clientY) / box.height) * marks.height),
		);
	}

	// A `step` of 1 goes up and -1 down. Past the last row, and with 0, it is the whole slot.
	function moveRow(slot, step) {
		const rows = step && filledRows ? filledRows(slot) : [];

		if (step < 0) rows.reverse();
		row = rows.find((next) => row === null || (next - row) * step > 0) ?? null;
		cursor.classList.toggle("hide", row === null);
		cursor.style.bottom = percent(row, marks.height);
		return row !== null;
	}
	return {
		elements: caption ? [html("p.caption", {}, caption), element] : [element],
		describeAt,
		moveRow,
	};
}

class Brush {
	constructor(range, area) {
		this.range = range;
		this.area = area;
		this.plots = [];
		this.first = 0; // these are the slots that the chart spans
		this.count = range.slots.count;
		this.slot = 0;
		this.anchor = null; // the other end of a selection that is being made
		this.before = html("div.veil.before");
		this.after = html("div.veil.after");
		this.cursor = html("div.slot-cursor");

		range.watch(() => this.veil(range.from, range.to));
		area.addEventListener("pointerdown", (event) => this.press(event));
		area.addEventListener("pointermove", (event) => this.move(event));
		area.addEventListener("pointerup", (event) => this.release(event));
		area.addEventListener("pointercancel", () => this.cancel());
		area.addEventListener("keydown", (event) => this.key(event));
		area.addEventListener("pointerleave", hideTooltip);
		area.addEventListener("blur", hideTooltip);
	}

	show(plots, first, count) {
		Object.assign(this, { plots, first, count });
		this.area.replaceChildren(
			...plots.flatMap((one) => one.elements),
			this.before,
			this.after,
			this.cursor,
		);
		this.cursor.style.width = this.share(1);
		this.goTo(this.slot);
		this.cancel();
	}

	share(slots) {
		return percent(Math.max(0, Math.min(slots, this.count)), this.count);
	}

	veil(from, to) {
		this.before.style.width = this.share(from - this.first);
		this.after.style.width = this.share(this.first + this.count - to);
		this.before.classList.toggle("hide", from <= this.first);
		this.after.classList.toggle("hide", to >= this.first + this.count);
	}

	selection() {
		return [Math.min(this.anchor, this.slot), Math.max(this.anchor, this.slot) + 1];
	}

	goTo(slot) {
		this.slot = Math.max(this.first, Math.min(slot, this.first + this.count - 1));
		this.cursor.style.left = this.share(this.slot - this.first);
	}

	follow(event) {
		const box = this.area.getBoundingClientRect();

		this.goTo(
			this.first +
				Math.floor(((event.clientX - box.left) / box.width) * this.count),
		);
	}

	tell(x, y, pointerY, plots = this.plots) {
		const lines = plots.map((one) => one.describeAt(this.slot, pointerY)).find(Boolean);

		showTooltip(x, y, [
			this.range.describe(this.slot, this.slot + 1),
			...(lines || []),
		]);
	}

	press(event) {
		if (event.button) return;
		this.follow(event);
		this.anchor = this.slot;
		this.pressedAt = event.clientX;
		this.area.setPointerCapture(event.pointerId);
	}

	move(event) {
		this.follow(event);
		if (this.pressedAt === undefined) {
			this.anchor = null;
			this.tell(event.clientX, event.clientY, event.clientY);
			return;
		}
		this.veil(...this.selection());
		showTooltip(event.clientX, event.clientY, [
			this.range.describe(...this.selection()),
		]);
	}

	// A click that went nowhere clears the selection, or with none takes its one slot.
	release(event) {
		if (this.pressedAt === undefined) return;
		if (Math.abs(event.clientX - this.pressedAt) < 3 && !this.range.isAll)
			this.range.reset();
		else this.range.select(...this.selection());
		this.cancel();
	}

	cancel() {
		this.pressedAt = undefined;
		this.anchor = null;
		this.veil(this.range.from, this.range.to);
	}

	key(event) {
		const { count } = this;
		const step = {
			ArrowLeft: -1,
			ArrowRight: 1,
			PageUp: -10,
			PageDown: 10,
			Home: -count,
			End: count,
			Enter: 0,
			ArrowUp: 0,
			ArrowDown: 0,
		}[event.key];
		const selecting = event.shiftKey || event.key === "Enter";

		if (step === undefined) return;
		event.preventDefault();
		this.anchor = selecting ? (this.anchor ?? this.slot) : null;
		this.goTo(this.slot + step);
		if (selecting) this.range.select(...this.selection());
		const rowStep = { ArrowUp: 1, ArrowDown: -1 }[event.key] ?? 0;
		const withRow = this.plots.filter((one) => one.moveRow(this.slot, rowStep));
		const box = this.cursor.getBoundingClientRect();

		this.tell(box.right, box.top, null, withRow.length ? withRow : this.plots);
	}
}

// Gives the chart's element, and show(plots, first, count) to fill it for those slots.
function timeChart(range, name, mostTicks) {
	const area = html("div.plots", {
		tabindex: 0,
		role: "application",
		"aria-label": `${name}. Arrow keys move, Shift selects, and Escape shows all.`,
	});
	const brush = new Brush(range, area);
	const element = html("div.chart", {}, area, axis([]));

	function show(plots, first = 0, count = range.slots.count) {
		brush.show(plots, first, count);
		element.lastChild.replaceWith(
			timeAxis(
				range,
				range.timeOf(first),
				range.timeOf(first + count),
				mostTicks,
			),
		);
	}
	return { element, show };
}
