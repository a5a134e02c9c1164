// The theme, which persists, and names, which are hidden again in each new tab.

import { getElement } from "./common.js";

const root = document.documentElement;

function applyNames() {
  const areShown = sessionStorage.showNames === "true";
  root.classList.toggle("show-names", areShown);
  getElement("toggle-names").ariaPressed = areShown;
}

getElement("toggle-names").onclick = () => {
  sessionStorage.showNames = sessionStorage.showNames !== "true";
  applyNames();
};

getElement("toggle-theme").onclick = () => {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = (localStorage.theme || systemTheme) === "dark" ? "light" : "dark";
  root.style.colorScheme = localStorage.theme;
};

export const isTyping = (event) => event.target.matches("textarea, input:not([type=checkbox])");

addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "n" && !hasModifier && !isTyping(event)) getElement("toggle-names").click();
});

root.style.colorScheme = localStorage.theme || "";
applyNames();
