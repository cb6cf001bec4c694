// SPDX-License-Identifier: GPL-2.0
// Draws each flame graph from the stacks in its <pre>, with callers above what they call.
"use strict";

const ROW_PIXELS = 20;
const MIN_SHARE = 0.001; // of the graph's width: narrower boxes are drawn only after a zoom
const MIN_LABELLED_SHARE = 0.02;
const WORK_DEPTH = 2; // the root, the class and the work are not functions

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {number} ns
 * @property {number} depth
 * @property {Frame | null} caller
 * @property {Map<string, Frame>} callees
 */

/**
 * @param {string} text a stack on each line: its time and then its frames, with tabs between
 * @returns {Frame}
 */
function parseStacks(text) {
	/** @type {Frame} */
	const root = { name: "all", ns: 0, depth: 0, caller: null, callees: new Map() };

	for (const line of text.split("\n").filter(Boolean)) {
		const [time, ...names] = line.split("\t");
		let frame = root;

		root.ns += Number(time);
		for (const name of names) {
			const callee = frame.callees.get(name) ??
				{ name, ns: 0, depth: frame.depth + 1, caller: frame, callees: new Map() };

			frame.callees.set(name, callee);
			callee.ns += Number(time);
			frame = callee;
		}
	}
	return root;
}

/**
 * @param {number} ns
 * @param {Frame} root
 * @returns {string} such as "3.10 ms, 4.2 %"
 */
function describeTime(ns, root) {
	const units = ["ns", "us", "ms", "s"];
	const unit = Math.min(Math.floor(Math.log10(Math.max(ns, 1)) / 3), units.length - 1);

	return `${Number((ns / 1000 ** unit).toPrecision(3))} ${units[unit]}, ` +
		`${(100 * ns / root.ns).toFixed(1)} %`;
}

/**
 * A function keeps its colour wherever it is.
 * @param {string} name
 * @returns {number} degrees of hue
 */
function hueShift(name) {
	return Array.from(name).reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 0) % 40;
}

class FlameGraph {
	/** @param {Element} section */
	constructor(section) {
		this.canvas = /** @type {HTMLElement} */ (section.querySelector(".graph"));
		this.search = /** @type {HTMLInputElement} */ (section.querySelector("input"));
		this.found = /** @type {HTMLElement} */ (section.querySelector("output"));
		this.status = /** @type {HTMLElement} */ (section.querySelector(".status"));
		this.root = parseStacks(section.querySelector("pre")?.textContent ?? "");
		this.zoomed = this.root;
		this.search.addEventListener("input", () => this.draw());
		this.canvas.addEventListener("keydown", (event) => {
			if (event.key === "Escape")
				this.zoom(this.root);
		});
		this.draw();
	}

	/**
	 * @param {Frame} frame
	 * @returns {boolean}
	 */
	matches(frame) {
		const wanted = this.search.value.trim().toLowerCase();

		return wanted !== "" && frame !== this.root && frame.name.toLowerCase().includes(wanted);
	}

	/**
	 * @param {Frame} frame
	 * @returns {number} the time in or below the frames that match, counted once
	 */
	matchedNs(frame) {
		if (this.matches(frame))
			return frame.ns;
		return Array.from(frame.callees.values()).reduce((ns, callee) => ns + this.matchedNs(callee), 0);
	}

	/**
	 * @param {Frame} frame
	 * @returns {void}
	 */
	zoom(frame) {
		this.zoomed = frame;
		this.draw();
		/** @type {HTMLElement} */ (this.canvas.children[frame.depth]).focus({ preventScroll: true });
	}

	/**
	 * @param {Frame} frame
	 * @param {number} left as a share of the graph's width
	 * @param {number} share
	 * @returns {HTMLElement}
	 */
	box(frame, left, share) {
		const box = document.createElement("button");

		box.title = `${frame.name}: ${describeTime(frame.ns, this.root)}`;
		box.textContent = share >= MIN_LABELLED_SHARE ? frame.name : "";
		box.style.cssText = `left: ${100 * left}%; width: ${100 * share}%; ` +
			`top: ${frame.depth * ROW_PIXELS}px; --shift: ${hueShift(frame.name)}`;
		box.classList.toggle("plain", frame.depth <= WORK_DEPTH || frame.name.startsWith("("));
		box.classList.toggle("above", frame.depth < this.zoomed.depth);
		box.classList.toggle("match", this.matches(frame));
		box.addEventListener("click", () => this.zoom(frame));
		for (const type of ["mouseenter", "focus"])
			box.addEventListener(type, () => { this.status.textContent = box.title; });
		return box;
	}

	/**
	 * Draws a frame and all that it calls, the widest first.
	 * @param {Frame} frame
	 * @param {number} left
	 * @returns {number} the greatest depth that was drawn
	 */
	drawFrom(frame, left) {
		let deepest = frame.depth;

		this.canvas.append(this.box(frame, left, frame.ns / this.zoomed.ns));
		for (const callee of Array.from(frame.callees.values()).sort((a, b) => b.ns - a.ns)) {
			if (callee.ns / this.zoomed.ns < MIN_SHARE)
				break;
			deepest = Math.max(deepest, this.drawFrom(callee, left));
			left += callee.ns / this.zoomed.ns;
		}
		return deepest;
	}

	/** @returns {void} */
	draw() {
		this.canvas.replaceChildren();
		for (let caller = this.zoomed.caller; caller; caller = caller.caller)
			this.canvas.prepend(this.box(caller, 0, 1));
		this.canvas.style.height = `${(this.drawFrom(this.zoomed, 0) + 1) * ROW_PIXELS}px`;
		this.found.textContent = this.search.value.trim() ?
			`Matched: ${describeTime(this.matchedNs(this.root), this.root)}` : "";
	}
}

for (const section of document.querySelectorAll(".flames"))
	new FlameGraph(section);
