// Presents a deck with reveal.js, unless it is opened as a handout or on a phone.
{
  const parameters = new URLSearchParams(location.search);
  const mode = localStorage.getItem("mode") ?? "auto"; // the book's theme switch
  const prefersDark = mode === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : mode === "dark";
  const setTheme = (isDark) => (document.documentElement.dataset.theme = isDark ? "dark" : "light");
  setTheme(prefersDark);
  addEventListener("beforeprint", () => setTheme(false));
  addEventListener("afterprint", () => setTheme(prefersDark));

  // The speaker view's frames are narrow, and have the parameter `receiver`.
  const isRequested = parameters.has("slides") || parameters.has("receiver");
  if (isRequested || (innerWidth >= 640 && !parameters.has("handout"))) {
    document.body.classList.replace("handout", "presenting");
    document.querySelector("main").classList.add("reveal");
    Reveal.initialize({
      width: 960,
      height: 540,
      margin: 0.06,
      maxScale: 4,
      center: false,
      display: "grid",
      hash: true,
      slideNumber: "c/t",
      transition: "none",
      scrollActivationWidth: null,
      // Space activates a focused button or quiz option.
      keyboardCondition: (event) => !(event.key === " " && event.target.closest("button, summary")),
      plugins: [RevealNotes],
    });
  }
}
