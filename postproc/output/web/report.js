// SPDX-License-Identifier: GPL-2.0
// Starts the report, and runs the bar at its top.
/* global byId, Choice, ProcessTree, showSummary, showCosts, showHeatMap, showKinds, showGroups */
/* global showFiles, showFlames, showSlowest, hideTooltip, nameSeries */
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

// What the report covers before any choice. --from and --until make that less than the recording.
function describeCoverage(data, choice) {
	const seconds = (ns) => `${choice.seconds(ns, ns)} s`;

	if (data.until === null)
		return data.from ? `From ${seconds(data.from)}` : "Whole recording";
	return data.from
		? `From ${seconds(data.from)} until ${seconds(data.until)}`
		: `Until ${seconds(data.until)}`;
}

function startChoiceControls(data, choice) {
	choice.watch(() => {
		const { key, value } = choice.view;

		byId("range").textContent = choice.isAll
			? describeCoverage(data, choice)
			: choice.describe();
		byId("range").classList.toggle("partial", !choice.isAll);
		byId("chosen").textContent = key
			? `${key}: ${value}${data.breakdowns[key].estimated ? " (estimated)" : ""}`
			: "";
		byId("chosen").classList.toggle("hide", !key);
		byId("reset-range").classList.toggle("hide", choice.isEverything);
	});
	byId("chosen").addEventListener("click", () => choice.choose(choice.whole));
	byId("reset-range").addEventListener("click", () => choice.showEverything());
	window.addEventListener("keydown", (event) => {
		if (event.key === "Escape" && event.target.type !== "search") {
			hideTooltip();
			choice.showEverything();
		}
	});
}

function hideLinksToNothing() {
	for (const link of document.querySelectorAll("nav .links a"))
		link.classList.toggle("hide", !document.querySelector(link.hash)?.offsetHeight);
}

(function () {
	const data = JSON.parse(byId("data").textContent);

	nameSeries(data);
	const choice = new Choice(data);
	const processTree = new ProcessTree(data, choice);

	startTheme();
	startChoiceControls(data, choice);
	for (const show of [
		showSummary,
		showCosts,
		showHeatMap,
		showKinds,
		showGroups,
		showFiles,
		showFlames,
		showSlowest,
	])
		show(data, choice, processTree);
	hideLinksToNothing();
})();
