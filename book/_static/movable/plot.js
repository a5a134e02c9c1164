// A pair of axes in SVG, drawn at the size it has on screen so that its text stays legible.
class Plot {
  static margin = { top: 12, right: 14, bottom: 44, left: 50 };

  // `y` may be left out of `labels` for a density, whose heights nobody reads.
  constructor(element, { x, y, labels, height = 330 }) {
    Object.assign(this, { element, x, y, labels, maxHeight: height });
    this.svg = element.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
  }

  measure() {
    this.width = Math.max(this.element.clientWidth, 200);
    this.height = Math.min(this.maxHeight, +getComputedStyle(this.element).getPropertyValue("--max-plot-height") || Infinity, Math.round(this.width * 0.9));
    const { top, right, bottom, left } = Plot.margin;
    this.box = {
      top,
      left: this.labels.y ? left : right,
      right: this.width - right,
      bottom: this.height - bottom,
    };
  }

  static map = (value, [a, b], [c, d]) => c + ((value - a) / (b - a)) * (d - c);
  px = (x) => Plot.map(x, this.x, [this.box.left, this.box.right]);
  py = (y) => Plot.map(y, this.y, [this.box.bottom, this.box.top]);
  xAt = (pixel) => Plot.map(pixel, [this.box.left, this.box.right], this.x);
  yAt = (pixel) => Plot.map(pixel, [this.box.bottom, this.box.top], this.y);

  static ticks([low, high], maxCount) {
    const power = 10 ** Math.floor(Math.log10((high - low) / maxCount));
    const step = power * [1, 2, 5, 10].find((m) => (high - low) / (m * power) <= maxCount);
    const first = Math.ceil(low / step - 1e-9);
    return Stats.range(Math.floor(high / step + 1e-9) - first + 1).map(
      (i) => +((first + i) * step).toPrecision(10),
    );
  }

  static tag(name, attributes, content = "") {
    const pairs = Object.entries(attributes).map(([key, value]) => `${key}="${value}"`);
    return `<${name} ${pairs.join(" ")}>${content}</${name}>`;
  }

  segment = (x1, y1, x2, y2, className) =>
    Plot.tag("line", { x1: this.px(x1), y1: this.py(y1), x2: this.px(x2), y2: this.py(y2), class: className });

  line({ intercept, slope }, className) {
    const [low, high] = this.x;
    return this.segment(low, intercept + slope * low, high, intercept + slope * high, className);
  }

  upright = (x, className) => this.segment(x, this.y[0], x, this.y[1], className);

  dots = (x, y, className = "dot", r = 4) =>
    x.map((xi, i) => Plot.tag("circle", { cx: this.px(xi), cy: this.py(y[i]), r, class: className }));

  path(points, className) {
    const pixels = points.map(([x, y]) => `${this.px(x)},${this.py(y)}`);
    return Plot.tag("path", { d: `M${pixels.join("L")}`, class: className });
  }

  rectangle = (x1, y1, x2, y2, className) => this.path([[x1, y1], [x1, y2], [x2, y2], [x2, y1], [x1, y1]], className);

  axes() {
    const { top, right, bottom, left } = this.box;
    const text = (x, y, content, className) => Plot.tag("text", { x, y, class: className }, `${content}`.replace(/^-/, "−"));
    const parts = [this.segment(this.x[0], this.y[0], this.x[1], this.y[0], "axis")];
    for (const x of Plot.ticks(this.x, (right - left) / 45)) {
      if (this.labels.y) parts.push(this.upright(x, "grid"));
      parts.push(text(this.px(x), bottom + 17, x, "tick"));
    }
    parts.push(text((left + right) / 2, this.height - 5, this.labels.x, "label"));
    if (this.labels.y) {
      for (const y of Plot.ticks(this.y, (bottom - top) / 36)) {
        parts.push(this.segment(this.x[0], y, this.x[1], y, "grid"), text(left - 7, this.py(y) + 4, y, "tick end"));
      }
      const label = text(-(top + bottom) / 2, 13, this.labels.y, "label");
      parts.push(Plot.tag("g", { transform: "rotate(-90)" }, label));
    }
    return parts.join("");
  }

  draw(...marks) {
    const { top, right, bottom, left } = this.box;
    const [width, height] = [right - left, bottom - top];
    const viewBox = `${left} ${top} ${width} ${height}`;
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
    this.svg.innerHTML =
      this.axes() + Plot.tag("svg", { x: left, y: top, width, height, viewBox }, marks.flat(2).join(""));
  }
}
