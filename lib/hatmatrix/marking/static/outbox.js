// Edits that the server has not yet acknowledged. They are kept in localStorage and sent in order,
// so neither a reload nor a stopped server loses one.

import { RefusedError, createElement, createId, describeError, getElement, postJson } from "./common.js";

const RETRY_MS = 1000;
const PREFIX = `outbox ${location.pathname} `;

const getFieldKey = ({ assignment, edit }) =>
  JSON.stringify([assignment, edit.notebook, edit.question, edit.student, edit.field]);

export class Outbox {
  #entries = [];
  #isSending = false;
  #timer;
  #failure = "";
  #waiters = [];

  /** `onSaved(entry, version)` follows each save, and `onIdle()` the last of a series. */
  constructor(onSaved, onIdle) {
    Object.assign(this, { onSaved, onIdle });
    this.#entries = Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => JSON.parse(localStorage[key]))
      .sort((first, second) => first.time - second.time);
    addEventListener("beforeunload", (event) => this.#failure && event.preventDefault());
    this.#render();
    this.#send();
  }

  get isEmpty() {
    return !this.#findNext();
  }

  /** Return the unsent or unconfirmed edits of one answer. */
  listEdits(assignment, isIncluded) {
    const own = this.#entries.filter((entry) => entry.assignment === assignment && !entry.problem);
    return own.map((entry) => entry.edit).filter(isIncluded);
  }

  /** Queue `edit`. `description` is its value in words, for when it is refused. */
  add(assignment, edit, description, delayMs = 0) {
    const entry = { batch: createId(), time: Date.now(), assignment, edit, description };
    // An edit that may have reached the server must be repeated unchanged. Others are superseded.
    for (const old of this.#entries.filter((each) => getFieldKey(each) === getFieldKey(entry))) {
      if (!old.wasSent) this.#remove(old);
    }
    this.#entries.push(entry);
    this.#store(entry);
    this.#render();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), delayMs);
  }

  /** Resolve to true once everything is saved, or to false if anything could not be. */
  async flush() {
    if (this.isEmpty) return true;
    const result = new Promise((resolve) => this.#waiters.push(resolve));
    this.#send();
    return result;
  }

  #findNext = () => this.#entries.find((entry) => !entry.problem);
  #store = (entry) => localStorage.setItem(PREFIX + entry.batch, JSON.stringify(entry));

  #remove(entry) {
    this.#entries = this.#entries.filter((each) => each !== entry);
    localStorage.removeItem(PREFIX + entry.batch);
  }

  async #send() {
    if (this.#isSending || this.isEmpty) return;
    this.#isSending = true;
    let isSaved = true;
    for (let entry; (entry = this.#findNext()); ) {
      this.#store(Object.assign(entry, { wasSent: true }));
      try {
        const { assignment, batch, edit } = entry;
        const { results } = await postJson("api/save", { assignment, batch, edits: [edit] });
        this.#failure = "";
        isSaved = this.#acknowledge(entry, results[0]) && isSaved;
      } catch (error) {
        isSaved = false;
        if (!(error instanceof RefusedError)) {
          this.#failure = describeError(error);
          this.#timer = setTimeout(() => this.#send(), RETRY_MS);
          break;
        }
        this.#store(Object.assign(entry, { problem: error.message }));
      }
    }
    this.#isSending = false;
    this.#render();
    for (const resolve of this.#waiters.splice(0)) resolve(isSaved);
    if (this.isEmpty) this.onIdle();
  }

  #acknowledge(entry, { version, conflict }) {
    const isLater = (each) => each !== entry && !each.problem && getFieldKey(each) === getFieldKey(entry);
    const later = this.#entries.filter(isLater);
    if (conflict && !later.length) {
      const author = conflict.marker || "a regrade";
      const problem = `It changed after this page loaded. It now has ${conflict.text}, from ${author}.`;
      this.#store(Object.assign(entry, { problem, newVersion: version }));
      return false;
    }
    this.#remove(entry);
    if (conflict) return true; // the later edit has the same version, so it is refused in turn
    for (const each of later) this.#store(Object.assign(each, { edit: { ...each.edit, version } }));
    this.onSaved(entry, version);
    return true;
  }

  #render() {
    const refused = this.#entries.filter((entry) => entry.problem);
    const status = getElement("save-status");
    status.textContent = this.isEmpty ? "Saved" : "Saving…";
    if (refused.length) status.textContent = "Not saved";
    if (this.#failure) status.textContent = `Not saved. ${this.#failure} Retrying…`;
    status.className = this.#failure || refused.length ? "unsaved" : "";
    const notices = [...document.querySelectorAll(".refusal")];
    if (notices.map((n) => n.id).join() === refused.map((entry) => entry.batch).join()) return;
    for (const notice of notices) notice.remove();
    getElement("alerts").append(...refused.map((entry) => this.#createRefusal(entry)));
  }

  #createRefusal(entry) {
    const notice = createElement("div", { id: entry.batch, className: "notice error refusal" });
    notice.append(createElement("p", {}, createElement("b", {}, "Not saved: "), entry.description));
    notice.append(createElement("p", {}, entry.problem));
    const discard = () => {
      this.#remove(entry);
      this.#render();
      this.onIdle();
    };
    const overwrite = () => {
      this.#remove(entry);
      this.add(entry.assignment, { ...entry.edit, version: entry.newVersion }, entry.description);
    };
    notice.append(createElement("button", { onclick: discard }, "Discard mine"), " ");
    if ("newVersion" in entry) notice.append(createElement("button", { onclick: overwrite }, "Save mine instead"));
    return notice;
  }
}
