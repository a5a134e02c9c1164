// The question page's keyboard shortcuts. Each one activates a control that is also on the page.

import { getElement } from "./common.js";
import { isTyping } from "./preferences.js";

const BUTTONS = {
  Enter: "unmarked",
  ArrowRight: "next",
  ArrowLeft: "previous",
  0: "zero",
  x: "clear",
  k: "keep",
  u: "undo",
  s: "save-snippet",
  e: "edit-rubric",
  w: "show-notebook",
};
const BUTTONS_WITH_CONTROL = { Enter: "unmarked", ".": "next", ",": "previous" };
const INPUTS = { a: "adjustment", c: "comment", f: "find" };

/** While `isBusy()`, keys are ignored: they would mark an answer that nobody has seen. */
export function bindKeys({ isBusy, findStudent }) {
  // After a click, Enter must mean "next unmarked", and not press the same button again.
  addEventListener("click", (event) => {
    if (event.detail && document.activeElement.matches("button, summary")) document.activeElement.blur();
  });
  addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]") || event.altKey || event.isComposing) return;
    const action = findAction(event, findStudent);
    if (!action) return;
    event.preventDefault();
    if (!isBusy() && (!event.repeat || event.key.startsWith("Arrow"))) action();
  });
}

function findAction(event, findStudent) {
  const { key, target } = event;
  const press = (element) => element && (() => element.click());
  if (event.ctrlKey || event.metaKey) return press(getElement(BUTTONS_WITH_CONTROL[key]));
  if (key === "Escape") return () => target.blur();
  if (key === "Enter" && target.id === "find") return () => findStudent(target.value);
  if (key === "Enter" && target.id === "adjustment") return press(getElement("unmarked"));
  if (isTyping(event) || (key === "Enter" && target.matches("a, button, summary"))) return null;
  if (key.startsWith("Arrow") && target.matches("pre, .prose, .result")) return null;
  if (key in INPUTS) return () => getElement(INPUTS[key]).focus();
  // The digit row is read by position, since some layouts need Shift to type a digit.
  const digit = /^\d$/.test(key) ? key : /^Digit(\d)$/.exec(event.code)?.[1];
  const isSnippetKey = event.shiftKey && event.code.startsWith("Digit");
  if (digit > 0) return press(document.querySelectorAll(isSnippetKey ? ".snippet" : ".item")[digit - 1]);
  return press(getElement(BUTTONS[digit ?? key]));
}
