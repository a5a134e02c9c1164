// The review queue. Each button is an explicit decision about the selected cases.

import { createId, describeError, formatTime, parseNumber, postJson, showMessage } from "./common.js";
import "./preferences.js";

const { assignment } = document.body.dataset;
const readEdit = (element) => Object.fromEntries(JSON.parse(element.dataset.edit));

async function submitRequest(path, body) {
  try {
    const { results = [] } = await postJson(path, { assignment, batch: createId(), ...body });
    const conflicts = results.flatMap((result) => result.conflict ?? []);
    const details = conflicts.map(({ marker, text }) => `${marker || "a regrade"} left ${text}`);
    sessionStorage.queueMessage = conflicts.length
      ? `Not saved for ${conflicts.length}, which changed after the page loaded: ${details.join("; ")}.`
      : "Saved.";
    location.reload();
  } catch (error) {
    showMessage("error", `Not saved. ${describeError(error)}`);
  }
}

function settleGroup(group, action) {
  const number = parseNumber(group.querySelector(".number")?.value ?? "0");
  if (!(number !== null && number >= 0)) return showMessage("error", "Not saved. Give a number, such as 2.5.");
  const buildValue = ({ kept, maxPoints }) =>
    ({
      keep: { ...JSON.parse(kept), confirm: true },
      full: { adjustment: Number(maxPoints) },
      confirm: { confirm: true },
    })[action] ?? { [action]: number };
  const rows = [...group.querySelectorAll("li:has(:checked)")];
  if (!rows.length) return showMessage("error", "Select at least one case.");
  submitRequest("api/save", { edits: rows.map((row) => ({ ...readEdit(row), value: buildValue(row.dataset) })) });
}

addEventListener("click", ({ target }) => {
  const { action, event, batches } = target.dataset;
  if (action) settleGroup(target.closest(".group"), action);
  if (event) submitRequest("api/save", { edits: [{ ...readEdit(target.closest(".conflict")), event }] });
  if (batches) submitRequest("api/undo", { batches: JSON.parse(batches) });
});

for (const time of document.querySelectorAll("time")) time.textContent = formatTime(time.dateTime);
const message = sessionStorage.queueMessage;
if (message) showMessage(message === "Saved." ? "success" : "error", message);
sessionStorage.removeItem("queueMessage");
