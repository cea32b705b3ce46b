// SPDX-License-Identifier: GPL-2.0
// The report's flame graphs, their tabs and their search.
/* global byId, html, svg, legendItems, emptyNote, formatDuration, FlameGraph */
/* exported showFlames */
"use strict";

const FLAME_ROW_HEIGHT = 23;
const FLAME_TABS = [
	["faults", "Faults", "Fault time by program, kind and file."],
	["waits", "Waits", "Time blocked, by reason and kernel stack."],
	["cpu", "CPU", "Sampled kernel stacks, by process."],
	["calls", "Calls", "Time in traced calls, always over the whole recording."],
];

// `slices` has three numbers for each slot in which a frame had weight of its own.
function weightsIn(flame, range) {
	if (range.isAll || !flame.slices.length) return flame.self;
	const weights = new Float64Array(flame.self.length);

	for (let i = 0; i < flame.slices.length; i += 3) {
		if (range.holds(flame.slices[i + 1]))
			weights[flame.slices[i]] += flame.slices[i + 2];
	}
	return weights;
}

// One tab's graph. It is made when it is first shown.
function flamePanel(flame, about) {
	const group = svg("g", { class: "flame" });
	const element = svg("svg", { width: "100%" }, group);
	const graph = new FlameGraph(group, flame, {
		rowHeight: FLAME_ROW_HEIGHT,
		narrowest: 0.7,
		downward: true,
		formatWeight: flame.unit === "ns" ? formatDuration : undefined,
		onPoint(text) {
			byId("flame-details").textContent = text || `${about} Click to zoom.`;
		},
		onZoom(zoomed) {
			byId("flame-reset").classList.toggle("hide", !zoomed);
			element.setAttribute("height", graph.rows * FLAME_ROW_HEIGHT);
		},
	});

	return { element, graph };
}

function showFlames(data, range) {
	const tabs = FLAME_TABS.filter(([key]) => data.flames[key]);
	const panels = new Map();
	const container = byId("flame-graph");
	let panel;

	function draw() {
		const pattern = byId("flame-search").value;
		const { graph } = panel;

		graph.view.width = container.clientWidth;
		graph.weigh(weightsIn(graph.data, range));
		const share = graph.search(pattern, byId("flame-ignore-case").checked);

		byId("flame-matched").textContent = pattern ? `Matched: ${share}` : "";
	}

	function choose(index) {
		const [key, , about] = tabs[index];

		if (!panels.has(key)) panels.set(key, flamePanel(data.flames[key], about));
		panel = panels.get(key);
		[...byId("flame-tabs").children].forEach((tab, i) =>
			tab.setAttribute("aria-pressed", i === index),
		);
		container.replaceChildren(panel.element);
		byId("flame-legend").replaceChildren(...legendItems(data.flames[key].legend));
		panel.graph.view.onPoint("");
		draw();
	}

	if (!tabs.length) {
		container.append(emptyNote("Nothing to draw."));
		return;
	}
	byId("flame-tabs").append(
		...tabs.map(([, title], i) => html("button", { click: () => choose(i) }, title)),
	);
	byId("flame-search").addEventListener("input", draw);
	byId("flame-ignore-case").addEventListener("change", draw);
	byId("flame-reset").addEventListener("click", () => {
		panel.graph.zoom(0);
		panel.graph.group.focus();
	});
	choose(0);
	range.watch(draw);
	new ResizeObserver(
		() =>
			container.clientWidth !== panel.graph.view.width &&
			requestAnimationFrame(draw),
	).observe(container);
}
