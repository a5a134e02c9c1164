// The dialog in which markers add, reword and revalue rubric items.

import { createElement, createId, getElement, parseNumber } from "./common.js";

/** `items` are [field, {value}] pairs. `saveItem(field, item)` deletes the item if it is null. */
export function openRubricEditor(items, saveItem) {
  const editor = getElement("rubric-editor");
  editor.replaceChildren(...items.map(([name, { value }]) => createRow(name, value, saveItem)));
  getElement("add-item").onclick = () => {
    editor.append(createRow(`item:${createId()}`, null, saveItem));
    editor.lastChild.querySelector("textarea").focus();
  };
  getElement("rubric-dialog").showModal();
  getElement("add-item").focus();
}

function createRow(name, item, saveItem) {
  let points = item?.points ?? 0;
  const text = createElement("textarea", { rows: 2, value: item?.text ?? "", ariaLabel: "Description" });
  const number = createElement("input", { size: 4, inputMode: "decimal", value: points, ariaLabel: "Points" });
  const error = createElement("span", { className: "wrong", hidden: true }, "Not saved: give a number.");
  const remove = createElement("button", {}, "Delete");
  const row = createElement("p", { className: "row" }, text, number, error, remove);
  const save = () => saveItem(name, (item = { points, text: text.value }));

  text.oninput = save;
  // On change, not on input: each prefix of a number would rescore the class.
  number.onchange = () => {
    const value = parseNumber(number.value);
    error.hidden = Number.isFinite(value);
    if (error.hidden) {
      points = value;
      save();
    }
  };
  remove.onclick = () => {
    if (item) saveItem(name, null);
    row.remove();
    getElement("add-item").focus();
  };
  return row;
}
