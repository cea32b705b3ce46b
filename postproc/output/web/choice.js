// SPDX-License-Identifier: GPL-2.0
// What the reader has chosen to see: a stretch of time, and one of the report's views.
/* exported Choice */
"use strict";

// In whole slots.
class TimeRange {
	constructor(slots) {
		this.slots = slots;
		this.from = 0;
		this.to = slots.count; // exclusive
		this.watchers = [];
	}

	get isAll() {
		return this.from === 0 && this.to === this.slots.count;
	}

	get fromNs() {
		return this.timeOf(this.from);
	}

	get toNs() {
		return this.timeOf(this.to);
	}

	timeOf(slot) {
		return this.slots.start + slot * this.slots.width;
	}

	slotOf(ns) {
		const slot = Math.floor((ns - this.slots.start) / this.slots.width);

		return Math.max(0, Math.min(slot, this.slots.count - 1));
	}

	holds(slot) {
		return slot >= this.from && slot < this.to;
	}

	// In seconds, exact for the edge of a slot.
	seconds(ns, step = this.slots.width) {
		let decimals = 9;

		for (; decimals && step % 10 === 0; step /= 10) decimals--;
		return (ns / 1e9).toFixed(decimals);
	}

	describe(from = this.from, to = this.to) {
		return `${this.seconds(this.timeOf(from))} – ${this.seconds(this.timeOf(to))} s`;
	}

	// Call `watcher` now, and after every change.
	watch(watcher) {
		this.watchers.push(watcher);
		watcher();
	}

	notify() {
		this.watchers.forEach((watcher) => watcher());
	}

	select(from, to) {
		if (from === this.from && to === this.to) return;
		this.from = from;
		this.to = to;
		this.notify();
	}

	reset() {
		this.select(0, this.slots.count);
	}
}

/*
 * The first of `data.views` has everything. Each of the others has only what has one `value` of
 * one `key`, such as one caller's faults, and is otherwise of the same form.
 */
class Choice extends TimeRange {
	constructor(data) {
		super(data.slots);
		this.views = data.views;
		[this.whole] = data.views;
		this.view = this.whole;
	}

	// Undefined if the report has no view of it.
	viewOf(key, value) {
		return this.views.find((view) => view.key === key && view.value === value);
	}

	// Choosing a view again goes back to everything.
	choose(view) {
		this.view = view === this.view ? this.whole : view;
		this.notify();
	}

	// Like watch(), but not for a change of time alone.
	watchView(watcher) {
		let seen;

		this.watch(() => {
			if (seen !== this.view) watcher();
			seen = this.view;
		});
	}

	get isEverything() {
		return this.isAll && this.view === this.whole;
	}

	showEverything() {
		this.view = this.whole;
		this.from = 0;
		this.to = this.slots.count;
		this.notify();
	}
}
