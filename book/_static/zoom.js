// Each figure opens in a dialog, at a size at which its text is legible on a phone.
addEventListener("DOMContentLoaded", () => {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "zoom";
  dialog.setAttribute("aria-label", "Enlarged figure");
  dialog.innerHTML = '<button type="button">Close</button><p>Scroll for more →</p><div tabindex="0"></div>';
  dialog.onclick = () => dialog.close();

  for (const image of document.querySelectorAll("article .cell_output img")) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "zoom-button" });
    button.textContent = "Enlarge";
    (image.closest("picture") ?? image).after(button);
    button.onclick = image.onclick = () => {
      dialog.lastChild.replaceChildren(Object.assign(new Image(), { src: image.src, alt: image.alt }));
      dialog.showModal();
    };
  }
});
