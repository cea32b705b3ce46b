// SPDX-License-Identifier: GPL-2.0
// A flame graph that zooms and searches, for both the SVG file and the HTML report.
/* global formatCount, formatPercent */
/* exported FlameGraph */
"use strict";

// In pixels, as in flame_svg.c.
const CHARACTER_WIDTH = 6.7;
const TEXT_INSET = 3;

// A label loses its directory or its module first, and then its end.
function fitLabel(label, width) {
	const room = Math.floor((width - 2 * TEXT_INSET) / CHARACTER_WIDTH);

	if (room < 3) return "";
	if ([...label].length <= room) return label;
	const mark = label.startsWith("/") ? label.lastIndexOf("/") : label.indexOf("`");
	const characters = [...label.slice(mark + 1)];

	return (
		characters.length > room ? [...characters.slice(0, room - 2), ".."] : characters
	).join("");
}

/*
 * Labels are full of what a regular expression would take for syntax: "[anon]", "operator()". So
 * the pattern is plain text if a label has that text, if it is in brackets as our own labels are,
 * or if it is no valid expression.
 */
function compilePattern(pattern, ignoreCase, labels) {
	const flags = ignoreCase ? "i" : "";
	const plain = new RegExp(pattern.replace(/[^\w\s]/g, "\\$&"), flags);

	if (/^\[[^\]]*\]$/.test(pattern) || labels.some((label) => plain.test(label))) return plain;
	try {
		return new RegExp(pattern, flags);
	} catch (notRegular) {
		return plain;
	}
}

/*
 * Frames are numbered from the root, each followed by its descendants. For frame i, `data` has
 * depth[i], its own weight self[i], in a comparison old[i] too, and looks[look[i]], which is
 * [label, colour]. `merged` says that some narrow frames are there only as their parents' weight.
 *
 * `view` has width, rowHeight and the narrowest frame to draw; `downward` to hang the graph from
 * its root; optionally formatWeight(weight); and the callbacks onPoint(text) and onZoom(zoomed).
 */
class FlameGraph {
	constructor(group, data, view) {
		this.group = group;
		this.data = data;
		this.view = view;
		this.count = data.depth.length;
		this.top = data.depth.reduce((a, b) => Math.max(a, b), 0);
		this.parent = new Int32Array(this.count);
		this.end = new Int32Array(this.count); // of the frame's descendants
		this.matches = new Uint8Array(data.looks.length);
		this.elements = new Map();
		this.shown = new Set();
		this.zoomed = 0;
		this.cursor = 0;

		for (const element of group.children) {
			this.elements.set(Number(element.dataset.frame), element);
			this.shown.add(Number(element.dataset.frame));
		}
		this.link();
		this.oldTotal = this.sum(data.old || []);
		this.weigh(data.self, data.merged);
		this.listen();
	}

	link() {
		const path = [];

		this.data.depth.forEach((depth, i) => {
			this.parent[i] = depth ? path[depth - 1] : -1;
			path[depth] = i;
			this.end[i] = i + 1;
		});
		for (let i = this.count - 1; i > 0; i--)
			this.end[this.parent[i]] = Math.max(this.end[this.parent[i]], this.end[i]);
	}

	sum(selves) {
		const totals = new Float64Array(this.count);

		totals.set(selves);
		for (let i = this.count - 1; i > 0; i--) totals[this.parent[i]] += totals[i];
		return totals;
	}

	// Give the frames other weights of their own. Call draw() afterwards.
	weigh(selves, merged) {
		const next = [0];

		this.merged = merged;
		this.total = this.sum(selves);
		this.reweighed = this.reweighed || selves !== this.data.self;
		this.start = Float64Array.from(this.data.depth, (depth, i) => {
			next[depth + 1] = next[depth];
			next[depth] += this.width(i);
			return next[depth + 1];
		});
		if (!this.width(this.zoomed)) this.zoomed = this.cursor = 0;
	}

	width(i) {
		return this.total[i] + this.oldTotal[i];
	}

	label(i) {
		return this.data.looks[this.data.look[i]][0];
	}

	describe(i) {
		const total = this.total[i];
		const old = this.oldTotal[i];
		const weight =
			this.view.formatWeight?.(total) ??
			`${formatCount(total)} ${this.data.unit}`;
		let change = "";

		if (old)
			change =
				`; was ${formatCount(old)}, ${total < old ? "" : "+"}` +
				formatPercent(total - old, old);
		else if (this.data.old) change = "; new";
		const share = i ? formatPercent(total, this.total[0], 2) : "100%";

		return `${this.label(i)} (${weight}, ${share}${change})`;
	}

	create(i) {
		const make = (tag) => document.createElementNS(this.group.namespaceURI, tag);
		const element = make("g");
		const depth = this.data.depth[i];
		const y = (this.view.downward ? depth : this.top - depth) * this.view.rowHeight;
		const [title, rect, text] = ["title", "rect", "text"].map(make);

		element.dataset.frame = i;
		title.textContent = this.describe(i);
		rect.setAttribute("y", y);
		rect.setAttribute("height", this.view.rowHeight - 1);
		rect.setAttribute("fill", this.data.looks[this.data.look[i]][1]);
		text.setAttribute("y", y + this.view.rowHeight / 2 + 3.5);
		element.append(title, rect, text);
		this.group.append(element);
		this.elements.set(i, element);
		return element;
	}

	place(i, x, width) {
		const element = this.elements.get(i) || this.create(i);
		const [title, rect, text] = element.children;

		if (this.reweighed) title.textContent = this.describe(i);
		rect.setAttribute("x", x.toFixed(2));
		rect.setAttribute("width", (width > 4 ? width - 1 : width).toFixed(2));
		text.setAttribute("x", (x + TEXT_INSET).toFixed(2));
		text.textContent = fitLabel(this.label(i), width);
		element.setAttribute(
			"class",
			[
				i < this.zoomed ? "ancestor" : "",
				i && this.matches[this.data.look[i]] ? "match" : "",
				i === this.cursor ? "cursor" : "",
			]
				.join(" ")
				.trim(),
		);
		this.shown.add(i);
		this.rows = Math.max(this.rows, this.data.depth[i] + 1);
	}

	draw() {
		const before = this.shown;
		const scale = this.view.width / this.width(this.zoomed);
		const left = this.start[this.zoomed];

		this.shown = new Set();
		this.rows = 0;
		for (let i = this.zoomed; i >= 0; i = this.parent[i])
			this.place(i, 0, this.view.width);
		for (let i = this.zoomed + 1; i < this.end[this.zoomed]; i++) {
			if (this.width(i) * scale >= this.view.narrowest)
				this.place(
					i,
					(this.start[i] - left) * scale,
					this.width(i) * scale,
				);
			else i = this.end[i] - 1;
		}
		for (const i of before) {
			if (!this.shown.has(i)) this.elements.get(i).setAttribute("class", "hide");
		}
		this.view.onZoom(this.zoomed !== 0);
	}

	zoom(i) {
		this.zoomed = this.cursor = i;
		this.draw();
	}

	// Mark the frames that match, and say what share of all weight lies in or above one.
	search(pattern, ignoreCase) {
		const labels = this.data.looks.map(([label]) => label);
		const expression = pattern && compilePattern(pattern, ignoreCase, labels);
		let matched = 0;

		labels.forEach((label, look) => {
			this.matches[look] = expression && expression.test(label);
		});
		for (let i = 1; i < this.count; i++) {
			if (this.matches[this.data.look[i]]) {
				matched += this.total[i];
				i = this.end[i] - 1;
			}
		}
		this.draw();
		if (!pattern) return "";
		const share = formatPercent(matched, this.total[0]);

		return this.merged
			? `Matched: at least ${share}, as narrow frames are merged`
			: `Matched: ${share}`;
	}

	// Where an arrow key leads from the cursor; undefined if nowhere.
	neighbour(key) {
		const frames = [...this.shown].sort((a, b) => a - b);
		const row = frames.filter(
			(i) => this.data.depth[i] === this.data.depth[this.cursor],
		);
		const [inward, outward] = this.view.downward
			? ["ArrowUp", "ArrowDown"]
			: ["ArrowDown", "ArrowUp"];

		return {
			ArrowLeft: row[row.indexOf(this.cursor) - 1],
			ArrowRight: row[row.indexOf(this.cursor) + 1],
			[inward]: this.cursor ? this.parent[this.cursor] : undefined,
			[outward]: frames
				.filter((i) => this.parent[i] === this.cursor)
				.sort((a, b) => this.width(b) - this.width(a))[0],
		}[key];
	}

	onKey(event) {
		if (event.key === "Enter" || event.key === " ") {
			this.zoom(this.cursor);
		} else if (event.key === "Escape" && this.zoomed) {
			this.zoom(0);
		} else if (event.key.startsWith("Arrow")) {
			this.elements.get(this.cursor).classList.remove("cursor");
			this.cursor = this.neighbour(event.key) ?? this.cursor;
			this.elements.get(this.cursor).classList.add("cursor");
		} else {
			return;
		}
		event.preventDefault();
		event.stopPropagation();
		this.view.onPoint(this.describe(this.cursor));
	}

	listen() {
		const frameOf = (event) =>
			Number(event.target.closest("[data-frame]").dataset.frame);

		this.group.setAttribute("tabindex", 0);
		this.group.setAttribute(
			"aria-label",
			"Flame graph. Arrow keys move, and Enter zooms.",
		);
		this.group.addEventListener("click", (event) => this.zoom(frameOf(event)));
		this.group.addEventListener("keydown", (event) => this.onKey(event));
		this.group.addEventListener("mouseover", (event) =>
			this.view.onPoint(this.describe(frameOf(event))),
		);
		this.group.addEventListener("mouseout", () => this.view.onPoint(""));
	}
}
