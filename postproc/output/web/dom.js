// SPDX-License-Identifier: GPL-2.0
// Builds elements. Strings only ever become text nodes and attribute values, never markup.
/* exported byId, html, svg, percent, swatch, legendItems, pathLabel, stackedBar, emptyNote */
/* exported tabs, showTooltip, hideTooltip, withTooltip */
"use strict";

const byId = (id) => document.getElementById(id);

function fillElement(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (name === "style") Object.assign(element.style, value);
		else if (typeof value === "function") element.addEventListener(name, value);
		else if (value !== undefined) element.setAttribute(name, value);
	}
	element.append(...children.flat().filter((child) => child || child === 0));
	return element;
}

// `selector` is a tag with any classes: "td.number". A function among `attributes` is a listener.
function html(selector, attributes = {}, ...children) {
	const [tag, ...classes] = selector.split(".");
	const element = document.createElement(tag);

	element.classList.add(...classes.filter(Boolean));
	return fillElement(element, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
	const element = document.createElementNS("http://www.w3.org/2000/svg", tag);

	return fillElement(element, attributes, children);
}

// For a style.
const percent = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;

const swatch = (color) => html("span.swatch", { style: { background: color } });
const legendItems = (items) => items.map(([name, color]) => html("span", {}, swatch(color), name));
const emptyNote = (text) => html("p.empty", {}, text);

// `path` may be `title` shortened, or `title` and then a remark, such as a script's interpreter.
function pathLabel(path, title = path) {
	const file = path.startsWith(title) ? title : path;
	const name = file.startsWith("/") ? file.lastIndexOf("/") + 1 : 0;

	return html(
		name ? "span.path" : "span",
		{ title },
		html(
			"bdi",
			{ dir: "ltr" },
			html("span.muted", {}, path.slice(0, name)),
			path.slice(name),
		),
	);
}

// `parts` are [value, colour], and a bar of the full width stands for `whole`.
function stackedBar(parts, whole) {
	const sum = parts.reduce((total, [value]) => total + value, 0);

	return html(
		"div.bar",
		{ style: { width: percent(sum, whole) } },
		parts.map(([value, background]) =>
			html("span", { style: { width: percent(value, sum), background } }),
		),
	);
}

// A button for each of `titles`, unless there is only one. It starts by calling choose(0).
function tabs(container, titles, choose) {
	function press(index) {
		buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === index));
		choose(index);
	}
	const buttons = titles.map((title, i) => html("button", { click: () => press(i) }, title));

	container.replaceChildren(...buttons);
	container.classList.toggle("hide", titles.length < 2);
	press(0);
}

// Each of `lines` is a string, or an array of strings and elements.
function showTooltip(x, y, lines) {
	const tooltip = byId("tooltip");
	const gap = 14;
	const fit = (at, size, room) =>
		Math.max(0, at + gap + size < room ? at + gap : at - gap - size);

	tooltip.replaceChildren(...lines.filter(Boolean).map((line) => html("div", {}, line)));
	tooltip.classList.remove("hide");
	tooltip.style.left = "0";
	tooltip.style.left = `${fit(x, tooltip.offsetWidth, window.innerWidth)}px`;
	tooltip.style.top = `${fit(y, tooltip.offsetHeight, window.innerHeight)}px`;
}

function hideTooltip() {
	byId("tooltip").classList.add("hide");
}

// For a pointer, and for the keyboard if `element` takes the focus.
function withTooltip(element, lines) {
	const show = (x, y) => showTooltip(x, y, lines());

	element.addEventListener("pointermove", (event) => show(event.clientX, event.clientY));
	element.addEventListener("focus", () => {
		const box = element.getBoundingClientRect();

		show(box.left + box.width / 3, box.bottom - 8);
	});
	element.addEventListener("pointerleave", hideTooltip);
	element.addEventListener("blur", hideTooltip);
	return element;
}
