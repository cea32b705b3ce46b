// SPDX-License-Identifier: GPL-2.0
// Starts the report, and runs the bar at its top.
/* global byId, TimeRange, showSummary, showHeatMap, showKinds, showGroups, showFlames */
/* global showProcesses, showSlowest, hideTooltip */
"use strict";

function startTheme() {
	const system = window.matchMedia("(prefers-color-scheme: dark)");
	const root = document.documentElement;

	function setDark(dark) {
		root.dataset.theme = dark ? "dark" : "light";
		byId("theme").textContent = dark ? "Light" : "Dark";
		byId("theme").setAttribute(
			"aria-label",
			`Use the ${dark ? "light" : "dark"} theme`,
		);
	}

	setDark(system.matches);
	system.addEventListener("change", () => setDark(system.matches));
	byId("theme").addEventListener("click", () => setDark(root.dataset.theme !== "dark"));
}

function startRangeControls(range) {
	range.watch(() => {
		byId("range").textContent = range.isAll ? "Whole recording" : range.describe();
		byId("range").classList.toggle("partial", !range.isAll);
		byId("reset-range").classList.toggle("hide", range.isAll);
	});
	byId("reset-range").addEventListener("click", () => range.reset());
	window.addEventListener("keydown", (event) => {
		if (event.key === "Escape" && event.target.type !== "search") {
			hideTooltip();
			range.reset();
		}
	});
}

(function () {
	const data = JSON.parse(byId("data").textContent);
	const range = new TimeRange(data.slots);

	startTheme();
	startRangeControls(range);
	for (const show of [
		showSummary,
		showHeatMap,
		showKinds,
		showGroups,
		showFlames,
		showProcesses,
		showSlowest,
	])
		show(data, range);
})();
