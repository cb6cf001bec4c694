// SPDX-License-Identifier: GPL-2.0
// Sorts the table of works. Each <tbody> is a work with its parts.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });

/**
 * @param {HTMLTableSectionElement} work
 * @param {number} column
 * @returns {number | string | null} null if it is unknown
 */
function keyOf(work, column) {
	const cell = work.rows[0].cells[column];
	if (cell.dataset.value !== undefined)
		return Number(cell.dataset.value);
	return cell.classList.contains("text") ? cell.textContent : null;
}

/**
 * Numbers start from the largest and text from A. What is unknown always comes last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 * @returns {void}
 */
function sortBy(table, heading) {
	const before = heading.getAttribute("aria-sort");
	const ascending = before ? before === "descending" : heading.classList.contains("text");
	const works = Array.from(table.tBodies, (work) => ({ work, key: keyOf(work, heading.cellIndex) }));

	works.sort(({ key: a }, { key: b }) => {
		if (a === null || b === null)
			return Number(a === null) - Number(b === null);
		const order = typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b);
		return ascending ? order : -order;
	});
	table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
	for (const { work } of works)
		table.append(work);
}

const table = /** @type {HTMLTableElement} */ (document.querySelector("#works table"));
for (const heading of table.rows[0].cells)
	heading.addEventListener("click", () => sortBy(table, heading));
