Stage.define("drag-line", (stage, state, { x, y, ends, start, limits, labels }) => {
  const plot = stage.plot({
    ...limits,
    labels,
    height: 380,
    description: "The penguins, your line, and a square on each residual",
  });
  const best = Stats.fit(x, y);
  const points = ends.map((end, i) => [end, start[i]]);
  Object.assign(state, { x, y, points });

  stage.legend({ chosen: "Your line", residual: "Residuals, each the side of a square" });
  stage.handle(plot, "Left end of the line", points[0], [0, 0.02]);
  stage.handle(plot, "Right end of the line", points[1], [0, 0.02]);
  stage.button("Show least squares", () => points.forEach((p) => (p[1] = best.intercept + best.slope * p[0])));
  stage.button("Start again", () => points.forEach((p, i) => (p[1] = start[i])));

  return () => {
    const [[x1, y1], [x2, y2]] = points;
    const slope = (y2 - y1) / (x2 - x1);
    const line = { slope, intercept: y1 - slope * x1 };
    const residuals = x.map((xi, i) => {
      const fitted = line.intercept + slope * xi;
      // Square on the screen, and on the side away from the line.
      const side = (plot.py(y[i]) - plot.py(fitted)) * (slope < 0 ? -1 : 1);
      return [
        plot.rectangle(xi, fitted, plot.xAt(plot.px(xi) + side), y[i], "square"),
        plot.segment(xi, fitted, xi, y[i], "residual"),
      ];
    });
    plot.draw(residuals, plot.line(line, "chosen"), plot.dots(x, y));
    stage.show(
      ["Your RSS", Stats.rss(x, y, line), 3],
      ["Least possible RSS", best.rss, 3],
      ["Intercept", line.intercept, 2],
      ["Slope", slope, 4],
    );
  };
});
