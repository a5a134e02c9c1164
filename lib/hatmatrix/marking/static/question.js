// The question page: one answer at a time, with its rubric and comment.

import { createElement, createId, describeError, formatNumber, formatTime, getElement, parseNumber, postJson, showMessage } from "./common.js";
import { bindKeys } from "./keys.js";
import { Outbox } from "./outbox.js";
import { openRubricEditor } from "./rubric-editor.js";

const TYPING_DELAY_MS = 300;
const { assignment, notebook, question } = document.body.dataset;
const client = createId();
const trail = []; // the answers seen before this one
const undoStack = []; // each entry is the batches of one action, newest first
let answer = null;
let editCount = 0;
let isNavigating = false;
let adjustmentAtFocus = null;

const outbox = new Outbox(recordSave, refreshAnswer);
const isShared = (field) => field.includes(":");
const getScore = () => ({ items: [], adjustment: null, ...answer.fields.score.value });
const listFields = (prefix) =>
  Object.entries(answer.fields).filter(([name, field]) => name.startsWith(prefix) && field.value);
const requestAnswer = (action, student = answer?.student) =>
  postJson("api/answer", { assignment, notebook, question, client, action, student });

function computePoints({ items, adjustment }) {
  if (!items.length) return adjustment;
  const sum = items.reduce((total, name) => total + (answer.fields[name]?.value?.points ?? 0), 0);
  return Math.min(Math.max(sum + (adjustment ?? 0), 0), answer.max_points);
}

// Saving

function saveField(field, value, description, delayMs) {
  const state = (answer.fields[field] ??= { version: "" });
  Object.assign(state, { value, html: null });
  editCount++;
  const student = isShared(field) ? "" : answer.student;
  const include_identical = Boolean(student && answer.identical_count && getElement("include-identical").checked);
  const edit = { notebook, question, student, field, value, version: state.version, include_identical };
  const subject = student ? `student ${student.slice(0, 5)}` : "the rubric";
  outbox.add(assignment, edit, `your ${description} for ${subject}.`, delayMs);
}

function saveScore(changes) {
  if (isNavigating) return;
  const { items, adjustment } = { ...getScore(), ...changes };
  const points = computePoints({ items, adjustment }) ?? answer.auto;
  const description = points === null ? "cleared mark" : `${formatNumber(points)} points`;
  saveField("score", { items, adjustment, confirm: Boolean(changes.confirm) }, description);
  renderMarks();
}

function saveComment() {
  const text = getElement("comment").value;
  saveField("comment", text, `comment “${text}”`, TYPING_DELAY_MS);
}

function recordSave({ batch, edit }, version) {
  if (edit.question !== question || !answer) return;
  if (isShared(edit.field) || edit.student === answer.student) {
    if (answer.fields[edit.field]) answer.fields[edit.field].version = version;
  }
  const key = `${edit.student} ${edit.field}`;
  if (edit.field !== "score" && undoStack.at(-1)?.key === key) undoStack.at(-1).batches.unshift(batch);
  else undoStack.push({ key, batches: [batch] });
}

function toggleItem(name) {
  const { items, adjustment } = getScore();
  const toggled = items.includes(name) ? items.filter((item) => item !== name) : [...items, name];
  saveScore({ items: toggled, adjustment: adjustment || null });
}

function saveAdjustment() {
  const adjustment = parseNumber(getElement("adjustment").value);
  const total = (computePoints({ items: getScore().items, adjustment: null }) ?? 0) + (adjustment ?? 0);
  const isValid = total >= 0 && total <= answer.max_points + 1e-9;
  const error = `Not saved. Give a number that keeps the points from 0 to ${answer.max_points}.`;
  Object.assign(getElement("adjustment-error"), { hidden: isValid, textContent: error });
  const value = isValid ? adjustment : adjustmentAtFocus; // "15" must not leave its "1" behind
  if (value !== getScore().adjustment) saveScore({ adjustment: value });
}

function insertSnippet(text) {
  const comment = getElement("comment");
  comment.value = comment.value ? `${comment.value.trimEnd()} ${text}` : text;
  saveComment();
}

async function undoAction(batches) {
  if (!(await outbox.flush())) return;
  batches ??= undoStack.pop()?.batches;
  if (!batches) return showMessage("", "There is nothing to undo. History has earlier changes.");
  try {
    const { student } = await postJson("api/undo", { assignment, batch: createId(), batches });
    await navigate("open", student || answer.student);
  } catch (error) {
    showMessage("error", describeError(error));
  }
}

// Loading

async function navigate(action, student) {
  if (isNavigating || !getElement("adjustment-error").hidden) return;
  isNavigating = getElement("comment").readOnly = true;
  try {
    if (answer && !(await outbox.flush())) return;
    const reply = await requestAnswer(action, student);
    if (!reply.student) return showFinished(reply.pending_count);
    if (answer && !["previous", "open"].includes(action)) trail.push(answer.student);
    showAnswer(reply);
  } catch (error) {
    showMessage("error", describeError(error));
  } finally {
    isNavigating = getElement("comment").readOnly = false;
  }
}

async function refreshAnswer() {
  if (!answer) return;
  await null; // a navigation that awaited the same save goes first
  if (isNavigating) return;
  const [shown, count] = [answer, editCount];
  const reply = await requestAnswer("refresh").catch(() => null);
  if (!reply || shown !== answer || count !== editCount || isNavigating) return;
  if (reply.answer_digest !== answer.answer_digest) return navigate("open");
  Object.assign(answer, reply);
  renderMarks();
}

function showFinished(pendingCount) {
  const text = pendingCount
    ? `No other answer is free: ${pendingCount} still open, here or with other markers. `
    : "Every answer to this question is marked. ";
  const link = createElement("a", { href: "./" }, "Back to the assignments");
  showMessage(pendingCount ? "" : "success", text, link);
  link.focus();
  setTimeout(refreshAnswer);
}

// Rendering

function showAnswer(reply) {
  answer = reply;
  const isOwn = (edit) => edit.question === question && [answer.student, ""].includes(edit.student);
  for (const { field, value, version } of outbox.listEdits(assignment, isOwn)) {
    answer.fields[field] = { value, version };
  }
  history.replaceState(null, "", `#${answer.student}`);
  showMessage();
  document.activeElement.blur();
  getElement("pseudonym").textContent = `Student ${answer.student.slice(0, 5)}`;
  getElement("student-name").textContent = answer.name;
  getElement("answer").innerHTML = answer.answer;
  getElement("context").innerHTML = answer.context;
  makeScrollersFocusable(document);
  getElement("include-identical").checked = true;
  renderMarks();
  scrollTo(0, 0);
}

function makeScrollersFocusable(container) {
  for (const element of container.querySelectorAll("pre, .prose, .result")) {
    const isScrollable = element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight;
    if (isScrollable) element.tabIndex = 0;
  }
}

function renderMarks() {
  const score = getScore();
  const manual = computePoints(score);
  const points = manual ?? answer.auto;
  const source = manual === null && points !== null ? " (automatic)" : "";
  const extra = answer.extra ? ` + ${answer.extra} extra` : "";
  getElement("points").textContent = `${points === null ? "–" : formatNumber(points)} / ${answer.max_points}${source}${extra}`;
  getElement("zero").ariaPressed = !score.items.length && score.adjustment === 0;
  const adjustment = getElement("adjustment");
  if (document.activeElement !== adjustment && getElement("adjustment-error").hidden) adjustment.value = score.adjustment ?? "";
  const comment = answer.fields.comment;
  getElement("comment-section").hidden = !comment;
  if (getElement("comment").value !== (comment?.value ?? "")) getElement("comment").value = comment?.value ?? "";

  getElement("reason").hidden = !answer.reason;
  getElement("reason-text").textContent = `Needs a decision: ${answer.reason}.`;
  getElement("keep").hidden = points === null;
  getElement("other-markers").hidden = !answer.other_markers.length;
  getElement("other-markers").textContent = `Also open with ${answer.other_markers.join(", ")}.`;
  getElement("identical").hidden = !answer.identical_count;
  getElement("identical-text").textContent = `Also mark the identical answer of ${answer.identical_count} more`;
  const settledCount = answer.answer_count - answer.pending_count;
  Object.assign(getElement("progress"), { max: answer.answer_count, value: settledCount });
  getElement("progress-text").textContent = `${settledCount} of ${answer.answer_count} marked`;

  const focusedId = document.activeElement.id;
  getElement("rubric").replaceChildren(...listFields("item:").map(createItemButton));
  getElement("snippets").replaceChildren(...listFields("snippet:").map(createSnippetRow));
  getElement("history").replaceChildren(...answer.history.map(createHistoryEntry));
  if (focusedId) getElement(focusedId)?.focus();
}

function createItemButton([name, { value, html }], index) {
  const text = createElement("span", { className: "prose" }, value.text);
  if (html) text.innerHTML = html;
  const points = createElement("b", {}, `${value.points < 0 ? "" : "+"}${formatNumber(value.points)}`);
  const properties = { id: name, className: "item", onclick: () => toggleItem(name), ariaPressed: getScore().items.includes(name) };
  return createElement("button", properties, createElement("kbd", {}, index < 9 ? index + 1 : "·"), text, points);
}

function createSnippetRow([name, { value }], index) {
  const key = createElement("kbd", {}, index < 9 ? `⇧${index + 1}` : "·");
  const insert = createElement("button", { id: name, className: "snippet", onclick: () => insertSnippet(value) }, key, " ", value);
  const remove = () => (saveField(name, null, "deletion of a saved comment"), renderMarks());
  return createElement("p", { className: "row" }, insert, createElement("button", { ariaLabel: "Delete this saved comment", onclick: remove }, "×"));
}

function createHistoryEntry({ time, marker, text, batches, is_current }) {
  const entry = createElement("li", {}, createElement("span", { className: "soft" }, `${formatTime(time)} ${marker}: `), text, " ");
  if (is_current) entry.append(createElement("button", { onclick: () => undoAction(batches) }, "Undo"));
  return entry;
}

// Controls

const handlers = {
  unmarked: () => navigate("unmarked"),
  next: () => navigate("next"),
  previous: () => (trail.length ? navigate("open", trail.pop()) : navigate("previous")),
  zero: () => saveScore({ items: [], adjustment: 0 }),
  clear: () => {
    getElement("adjustment-error").hidden = true;
    saveScore({ items: [], adjustment: null });
  },
  keep: () => answer.reason && saveScore({ confirm: true }),
  undo: () => undoAction(),
  "save-snippet": () => {
    const text = getElement("comment").value.trim();
    if (text && !listFields("snippet:").some(([, field]) => field.value === text)) {
      saveField(`snippet:${createId()}`, text, "saved comment");
      renderMarks();
    }
  },
  "edit-rubric": () =>
    openRubricEditor(listFields("item:"), (name, item) => {
      saveField(name, item, item ? `item “${item.text}”, ${item.points} points,` : "deletion of an item", TYPING_DELAY_MS);
      renderMarks();
    }),
  "show-notebook": async () => {
    try {
      getElement("notebook").innerHTML = (await requestAnswer("notebook")).html;
      getElement("notebook-dialog").showModal();
      makeScrollersFocusable(getElement("notebook"));
    } catch (error) {
      showMessage("error", describeError(error));
    }
  },
};
for (const [id, handler] of Object.entries(handlers)) getElement(id).onclick = () => answer && handler();
for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => document.activeElement.blur();
getElement("comment").oninput = saveComment;
getElement("adjustment").oninput = saveAdjustment;
getElement("adjustment").onfocus = ({ target }) => {
  if (getElement("adjustment-error").hidden) adjustmentAtFocus = getScore().adjustment;
  target.select();
};
addEventListener("hashchange", () => navigate("open", location.hash.slice(1)));
addEventListener("pagehide", () =>
  navigator.sendBeacon("api/answer", JSON.stringify({ assignment, notebook, question, client, action: "leave" })),
);
bindKeys({ isBusy: () => isNavigating || !answer, findStudent: (text) => navigate("find", text) });

await outbox.flush();
await navigate("open", location.hash.slice(1));
