// SPDX-License-Identifier: GPL-2.0
// The stretch of time that the report shows, in whole slots.
/* exported TimeRange */
"use strict";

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

	// Call `watcher` now, and whenever the range has changed.
	watch(watcher) {
		this.watchers.push(watcher);
		watcher();
	}

	select(from, to) {
		if (from === this.from && to === this.to) return;
		this.from = from;
		this.to = to;
		this.watchers.forEach((watcher) => watcher());
	}

	reset() {
		this.select(0, this.slots.count);
	}
}
