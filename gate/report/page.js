"use strict";
const table = document.getElementById("benchmarks");
if (table) {
  const groups = [...table.tBodies];
  const filter = document.getElementById("filter");
  const attention = document.getElementById("attention");
  const cell = (group, column) => group.rows[0].cells[column];
  const searchText = new Map(groups.map((group) => [group, `${cell(group, 0).textContent} ${cell(group, 1).textContent}`.toLowerCase()]));

  function applyFilter() {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const [group, text] of searchText) {
      group.hidden = !words.every((word) => text.includes(word)) || (attention.checked && !group.classList.contains("attention"));
    }
    document.getElementById("count").value = `${groups.filter((group) => !group.hidden).length} of ${groups.length}`;
  }

  function sortBy(header) {
    const column = header.cellIndex;
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const names = new Intl.Collator("en", { numeric: true });
    // Rows without a value go last in both directions.
    const keys = new Map(groups.map((group) => [group, sign * Number(cell(group, column).dataset.key ?? sign * Number.MAX_VALUE)]));
    groups.sort((a, b) => (column === 0 ? sign * names.compare(searchText.get(a), searchText.get(b)) : keys.get(a) - keys.get(b)));
    table.replaceChildren(table.tHead, ...groups);
  }

  table.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    if (button.closest("thead")) return sortBy(button.parentElement);
    const details = button.closest("tbody").rows[1];
    details.hidden = !details.hidden;
    button.setAttribute("aria-expanded", !details.hidden);
  });
  filter.addEventListener("input", applyFilter);
  attention.addEventListener("change", applyFilter);
  applyFilter();
}
