// SPDX-License-Identifier: GPL-2.0
// The report's flame graphs, their tabs and their search.
/* global byId, svg, legendItems, emptyNote, tabs, formatDuration, FlameGraph */
/* exported showFlames */
"use strict";

const FLAME_ROW_HEIGHT = 23;
const FLAME_TABS = [
	["callers", "Callers", "Fault time by user stack."],
	["faults", "Faults", "Fault time by program, kind and file."],
	["waits", "Waits", "Time blocked, by reason and kernel stack."],
	["cpu", "CPU", "Sampled stacks, by process."],
	["calls", "Calls", "Time in traced calls."],
];

// Weigh the graph by what lies in `range`. Its `slices` are a frame, a slot and a weight, repeated.
function weighIn(graph, range) {
	const flame = graph.data;

	if (range.isAll || !flame.slices.length) {
		graph.weigh(flame.self, flame.merged);
		return;
	}
	const weights = new Float64Array(flame.self.length);

	for (let i = 0; i < flame.slices.length; i += 3) {
		if (range.holds(flame.slices[i + 1]))
			weights[flame.slices[i]] += flame.slices[i + 2];
	}
	graph.weigh(weights, flame.slicesMerged);
}

// One graph, made when it is first shown. about() gives the line under it.
function flamePanel(flame, about) {
	const group = svg("g", { class: "flame" });
	const element = svg("svg", { width: "100%" }, group);
	const graph = new FlameGraph(group, flame, {
		rowHeight: FLAME_ROW_HEIGHT,
		narrowest: 0.7,
		downward: true,
		formatWeight: flame.unit === "ns" ? formatDuration : undefined,
		onPoint(text) {
			byId("flame-details").textContent = text || about();
		},
		onZoom(zoomed) {
			byId("flame-reset").classList.toggle("hide", !zoomed);
			element.setAttribute("height", graph.rows * FLAME_ROW_HEIGHT);
		},
	});

	return { element, graph };
}

function showFlames(data, choice) {
	const available = FLAME_TABS.filter(([key]) => choice.whole.flames[key]);
	const panels = new Map();
	const container = byId("flame-graph");
	let tab;
	let panel;

	// A view has null for a graph that would be empty, and lacks one that it cannot filter.
	const isFiltered = () => tab[0] in choice.view.flames;
	const flame = () => (isFiltered() ? choice.view : choice.whole).flames[tab[0]];

	function about() {
		return [
			tab[2],
			tab[0] === "callers" &&
				data.breakdowns.caller.estimated &&
				"Estimated from a sample of stacks.",
			!choice.isAll && !flame().slices.length && "Not filtered by time.",
			!isFiltered() && `Not filtered by ${choice.view.key}.`,
			"Click to zoom.",
		]
			.filter(Boolean)
			.join(" ");
	}

	function draw() {
		byId("flame-legend").replaceChildren(...legendItems(flame()?.legend ?? []));
		if (!flame()) {
			panel = undefined;
			container.replaceChildren(emptyNote("Nothing to draw."));
			byId("flame-details").textContent = byId("flame-matched").textContent = "";
			return;
		}
		if (!panels.has(flame())) panels.set(flame(), flamePanel(flame(), about));
		panel = panels.get(flame());
		if (!panel.element.isConnected) container.replaceChildren(panel.element);
		panel.graph.view.width = container.clientWidth;
		weighIn(panel.graph, choice);
		panel.graph.view.onPoint("");
		byId("flame-matched").textContent = panel.graph.search(
			byId("flame-search").value,
			byId("flame-ignore-case").checked,
		);
	}

	if (!available.length) {
		container.append(emptyNote("Nothing to draw."));
		return;
	}
	tabs(
		byId("flame-tabs"),
		available.map(([, title]) => title),
		(index) => {
			tab = available[index];
			draw();
		},
	);
	byId("flame-search").addEventListener("input", draw);
	byId("flame-ignore-case").addEventListener("change", draw);
	byId("flame-reset").addEventListener("click", () => {
		panel?.graph.zoom(0);
		panel?.graph.group.focus();
	});
	choice.watch(draw);
	new ResizeObserver(
		() =>
			container.clientWidth !== panel?.graph.view.width &&
			requestAnimationFrame(draw),
	).observe(container);
}
