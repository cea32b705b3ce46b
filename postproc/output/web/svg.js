// SPDX-License-Identifier: GPL-2.0
// The controls of a flame graph that is a file of its own.
/* global FlameGraph */
"use strict";

(function () {
	const CONTROLS_WIDTH = 280;
	const { height } = document.documentElement.viewBox.baseVal;
	const byId = (id) => document.getElementById(id);
	const data = JSON.parse(byId("data").textContent);
	const graph = new FlameGraph(byId("frames"), data, {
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
		byId("search").textContent = pattern ? "Reset Search" : "Search";
		byId("matched").textContent = graph.search(
			pattern,
			byId("ignorecase").classList.contains("on"),
		);
	}

	// The frames stretch to the window. Only where the words would collide does it all shrink.
	function fitWindow() {
		const root = document.documentElement;
		const widthOf = (id) => byId(id).getBBox().width;
		const width = Math.max(
			root.clientWidth,
			widthOf("title") + CONTROLS_WIDTH,
			widthOf("subtitle") + 2 * data.margin,
			widthOf("legend") + CONTROLS_WIDTH,
		);

		root.setAttribute("viewBox", `0 0 ${width} ${height}`);
		root.setAttribute("height", (height * root.clientWidth) / width);
		graph.view.width = width - 2 * data.margin;
		graph.draw();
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
	document.documentElement.setAttribute("width", "100%");
	window.addEventListener("resize", fitWindow);
	fitWindow();
})();
