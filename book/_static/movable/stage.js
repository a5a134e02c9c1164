// The frame of a movable figure: its plots, handles, controls and read-outs.
//
// A figure is a function of (stage, state, data). It keeps all that can change in `state`, and
// returns the function that draws it. The stage calls that after every change.
class Stage {
  static define(name, figure) {
    addEventListener("DOMContentLoaded", () => {
      for (const root of document.querySelectorAll(`.movable[data-figure="${name}"]`)) {
        new Stage(root, figure);
      }
    });
  }

  static clamp = (value, [low, high]) => Math.min(high, Math.max(low, value));
  static format = (value, decimals) => value.toFixed(decimals).replace(/^-(?=.*[1-9])/, "−").replace("-", "");

  static add(parent, tag, attributes = {}, text = "") {
    const element = parent.appendChild(document.createElement(tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  }

  constructor(root, figure) {
    this.root = root;
    for (const part of ["hint", "key", "plots", "controls", "readouts"]) {
      this[part] = Stage.add(root, "div", { class: `movable-${part}` });
    }
    this.hint.textContent = root.dataset.hint;
    this.readouts.setAttribute("role", "status");
    this.beforeDrawing = [];
    this.state = root.state = {};
    this.draw = figure(this, this.state, JSON.parse(root.dataset.values));
    root.closest("figure").classList.add("live");
    this.update();
    new ResizeObserver(() => this.update()).observe(root);
  }

  update() {
    for (const step of this.beforeDrawing) step();
    this.draw();
  }

  plot(options) {
    const plot = new Plot(Stage.add(this.plots, "div", { class: "movable-plot" }), options);
    plot.svg.setAttribute("role", "img");
    plot.svg.setAttribute("aria-label", options.description);
    this.beforeDrawing.push(() => plot.measure());
    return plot;
  }

  // `entries` maps the class of a line to its name.
  legend(entries) {
    for (const [kind, name] of Object.entries(entries)) {
      const sample = Plot.tag("line", { x1: 1, x2: 25, y1: 5, y2: 5, class: kind });
      Stage.add(this.key, "span").innerHTML = `<svg width="26" height="10" aria-hidden="true">${sample}</svg>${name}`;
    }
  }

  button(label, action) {
    Stage.add(this.controls, "button", { type: "button" }, label).onclick = () => {
      action();
      this.update();
    };
  }

  slider(key, label, { min, max, step = 1, changed }) {
    const row = Stage.add(this.controls, "label");
    const caption = Stage.add(row, "span");
    const input = Stage.add(row, "input", { type: "range", min, max, step, "aria-label": label });
    input.oninput = () => {
      this.state[key] = input.valueAsNumber;
      changed?.();
      this.update();
    };
    this.beforeDrawing.push(() => {
      input.value = this.state[key];
      caption.innerHTML = `${label} <b>${Stage.format(this.state[key], `${step}`.split(".")[1]?.length ?? 0)}</b>`;
    });
  }

  // A point [x, y] to drag, or to move with the arrow keys. It snaps to multiples of `steps`, and a
  // step of zero fixes that coordinate.
  handle(plot, label, point, steps) {
    const free = [0, 1].filter((axis) => steps[axis]);
    const limits = [plot.x, plot.y];
    const knob = Stage.add(plot.element, "div", {
      class: "movable-handle",
      role: "slider",
      tabindex: 0,
      "aria-label": label,
      "aria-orientation": free[0] ? "vertical" : "horizontal",
      "aria-valuemin": limits[free[0]][0],
      "aria-valuemax": limits[free[0]][1],
    });
    const move = (target) => {
      for (const axis of free) {
        const snapped = +(Math.round(target[axis] / steps[axis]) * steps[axis]).toPrecision(10);
        point[axis] = Stage.clamp(snapped, limits[axis]);
      }
      this.update();
    };
    knob.onpointerdown = (down) => {
      knob.setPointerCapture(down.pointerId);
      // A slide is scaled to fit the screen.
      const scale = plot.element.getBoundingClientRect().width / plot.element.offsetWidth;
      const offset = [plot.px(point[0]) - down.pageX / scale, plot.py(point[1]) - down.pageY / scale];
      knob.onpointermove = ({ pageX, pageY }) =>
        move([plot.xAt(pageX / scale + offset[0]), plot.yAt(pageY / scale + offset[1])]);
    };
    knob.onlostpointercapture = () => (knob.onpointermove = null);
    knob.onkeydown = (event) => {
      const arrow = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] }[event.key];
      if (!arrow || event.altKey || event.metaKey) return;
      // Left and right would otherwise turn the page.
      event.preventDefault();
      event.stopPropagation();
      const axis = steps[arrow[0]] ? arrow[0] : free[0];
      const target = [...point];
      target[axis] += arrow[1] * steps[axis] * (event.shiftKey ? 10 : 1);
      move(target);
    };
    this.beforeDrawing.push(() => {
      knob.style.left = `${plot.px(point[0])}px`;
      knob.style.top = `${plot.py(point[1])}px`;
      knob.setAttribute("aria-valuenow", point[free[0]]);
      knob.setAttribute("aria-valuetext", free.map((axis) => Stage.format(point[axis], 2)).join(", "));
    });
  }

  // Each row is [label, value, decimal places, unit]. The first is highlighted.
  show(...rows) {
    this.readouts.replaceChildren();
    for (const [label, value, decimals, unit = ""] of rows) {
      const tile = Stage.add(this.readouts, "div");
      Stage.add(tile, "span", {}, label);
      Stage.add(tile, "b", {}, Number.isFinite(value) ? Stage.format(value, decimals) + unit : "–");
    }
  }
}
