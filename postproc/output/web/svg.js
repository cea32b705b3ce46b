// SPDX-License-Identifier: GPL-2.0
// The controls of a flame graph that is a file of its own.
/* global FlameGraph */
"use strict";

(function () {
	const byId = (id) => document.getElementById(id);
	const data = JSON.parse(byId("data").textContent);
	const graph = new FlameGraph(byId("frames"), data, {
		width: data.width,
		rowHeight: data.rowHeight,
		narrowest: data.narrowest,
		onPoint: (text) => {
			byId("details").textContent = text;
		},
		onZoom: (zoomed) => byId("unzoom").classList.toggle("hide", !zoomed),
	});
	let pattern = "";

	function search(wanted) {
		pattern = wanted || "";
		const share = graph.search(pattern, byId("ignorecase").classList.contains("on"));

		byId("search").textContent = pattern ? "Reset Search" : "Search";
		byId("matched").textContent = pattern ? `Matched: ${share}` : "";
	}

	function ask() {
		search(window.prompt("Search for a name or a regular expression:", pattern));
	}

	function toggleCase() {
		const on = byId("ignorecase").classList.toggle("on");

		byId("details").textContent = on ? "Search ignores case" : "Search matches case";
		search(pattern);
	}

	function button(id, name, action) {
		byId(id).setAttribute("tabindex", 0);
		byId(id).setAttribute("role", "button");
		byId(id).setAttribute("aria-label", name);
		byId(id).addEventListener("click", action);
		byId(id).addEventListener("keydown", (event) => event.key === "Enter" && action());
	}

	button("unzoom", "Reset zoom", () => graph.zoom(0));
	button("search", "Search", () => (pattern ? search("") : ask()));
	button("ignorecase", "Ignore case", toggleCase);
	window.addEventListener("keydown", (event) => {
		const control = event.ctrlKey || event.metaKey;

		if (event.key === "/" || (control && event.key === "f")) ask();
		else if (control && event.key === "i") toggleCase();
		else if (event.key === "Escape") graph.zoom(0);
		else return;
		event.preventDefault();
	});
	graph.draw();
})();
