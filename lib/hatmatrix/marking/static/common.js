// Helpers that the pages share.

export const getElement = (id) => document.getElementById(id);

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createId() {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
}

/** The server refused the request, so repeating it would not help. */
export class RefusedError extends Error {}

export async function postJson(path, body) {
  const response = await fetch(path, {
    method: "POST",
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  const reply = await response.json();
  if (response.ok) return reply;
  throw new (response.status === 422 ? RefusedError : Error)(reply.error);
}

/** Return the number in `text`, which may have a decimal comma; null if empty; else NaN. */
export function parseNumber(text) {
  const normalized = text.trim().replace(",", ".").replace("−", "-");
  if (!normalized) return null;
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(normalized) ? Number(normalized) : NaN;
}

export const formatNumber = (value) => String(Number(value.toFixed(4)));

export const formatTime = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });

/** Show a message that replaces the previous one. Without `content`, remove it. */
export function showMessage(tone, ...content) {
  getElement("message")?.remove();
  if (!content.length) return;
  const notice = createElement("p", { id: "message", className: `notice ${tone}` }, ...content);
  getElement("alerts").append(notice);
}

export function describeError(error) {
  const isNetworkError = error instanceof TypeError || error instanceof SyntaxError;
  return isNetworkError || error.name === "TimeoutError" ? "The server does not answer." : error.message;
}
