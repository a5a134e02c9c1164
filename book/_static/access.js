// Adjustments for readers with a phone, a keyboard or voice control.
addEventListener("DOMContentLoaded", async () => {
  const MIN_FORMULA_SCALE = 0.8;
  const MAX_INLINE_WIDTH = 220;
  const selectAll = (selector) => [...document.querySelectorAll(`article :is(${selector})`)];

  // Voice control finds a button by its visible text, so it must not have another name.
  for (const summary of selectAll(".cell summary")) summary.removeAttribute("aria-label");

  // A printed sentence wraps. A printed table keeps its columns, and scrolls.
  for (const output of selectAll(".cell_output pre")) {
    if (!/\S {2}|^ /m.test(output.textContent.trim())) output.style.whiteSpace = "pre-wrap";
  }

  // The "On this page" drawer closes when one of its links is followed.
  addEventListener("click", ({ target }) => target.closest("a[href^='#']")?.closest("dialog")?.close(), true);

  await window.MathJax?.startup?.promise;

  // MathJax 3 never breaks a line. This groups a formula's top-level parts, between which the
  // browser then can: before each relation, and after each wide space.
  function allowLineBreaks(formula) {
    if (formula.classList.contains("breakable")) return;
    let group, depth = 0;
    for (const part of [...formula.children]) {
      const symbol = part.matches("mjx-mo") ? part.querySelector("mjx-c")?.className : "";
      depth += /mjx-c(28|5B|7B)$/.test(symbol) - /mjx-c(29|5D|7D)$/.test(symbol);
      const isRelation = part.matches("mjx-mo[space='4']") && !depth;
      const isGap = part.matches("mjx-mstyle") && parseFloat(part.firstChild?.style?.width) >= 1;
      if (!group || isRelation) group = formula.appendChild(document.createElement("formula-line"));
      group.append(part);
      if (isGap) group = null;
    }
    formula.classList.add("breakable");
  }

  for (const box of selectAll("span.math:has(mjx-math)").filter((box) => box.offsetWidth > MAX_INLINE_WIDTH)) {
    allowLineBreaks(box.querySelector("mjx-math"));
    const lines = [...box.querySelectorAll("formula-line")];
    box.classList.toggle("wide", lines.some((line) => line.offsetWidth > MAX_INLINE_WIDTH));
  }

  // A formula that is too wide shrinks a little and, if that is not enough, breaks into lines.
  function fitFormula(box) {
    const formula = box.querySelector("mjx-math");
    if (!formula || !box.clientWidth) return;
    formula.style.fontSize = "";
    const measureFit = () => (box.clientWidth - 6) / (box.scrollWidth - 3);
    if (box.scrollWidth <= box.clientWidth) return;
    if (measureFit() < MIN_FORMULA_SCALE) allowLineBreaks(formula);
    if (box.scrollWidth > box.clientWidth) formula.style.fontSize = `${100 * Math.max(measureFit(), MIN_FORMULA_SCALE)}%`;
  }

  // Whatever scrolls sideways says so, and can be reached with the keyboard.
  function markScrolling(box) {
    box.classList.remove("scrolls"); // its border can rewrap the content, and the mark would flicker
    const scrolls = box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX === "auto";
    box.classList.toggle("scrolls", scrolls);
    if (scrolls) box.tabIndex = 0;
  }

  const observer = new ResizeObserver((entries) =>
    requestAnimationFrame(() => {
      for (const { target } of entries) if (target.matches("mjx-container, .wide")) fitFormula(target);
      for (const { target } of entries) markScrolling(target);
    }),
  );
  const boxes = "pre, div.math > mjx-container, .wide, .output, .pst-scrollable-table-container";
  for (const box of selectAll(boxes)) observer.observe(box);
});
