Stage.define("leverage", (stage, state, { x, y, start, limits, labels }) => {
  const plot = stage.plot({
    ...limits,
    labels,
    height: 360,
    description: "Fixed points, one movable point, and the lines fitted with and without it",
  });
  const point = [...start];
  const without = Stats.fit(x, y);
  const n = x.length + 1;
  Object.assign(state, { x, y, point });

  const place = (at, offset) => () =>
    Object.assign(point, [at, without.intercept + without.slope * at + offset]);
  stage.legend({ chosen: "With the point", truth: "Without it" });
  stage.handle(plot, "The extra point", point, [0.1, 0.1]);
  stage.button("Outlier", place(without.xBar, 7));
  stage.button("High leverage", place(start[0], 0));
  stage.button("Both", () => Object.assign(point, start));

  return () => {
    const [x0, y0] = point;
    const fit = Stats.fit([...x, x0], [...y, y0]);
    const fitted = fit.intercept + fit.slope * x0;
    const leverage = 1 / n + (x0 - fit.xBar) ** 2 / fit.sxx;
    const scaled = (y0 - fitted) / Math.sqrt(1 - leverage);
    plot.draw(
      plot.segment(x0, fitted, x0, y0, "residual"),
      plot.line(fit, "chosen"),
      plot.line(without, "truth"),
      plot.dots(x, y),
    );
    stage.show(
      ["Cook's distance", ((scaled / fit.sigma) ** 2 * leverage) / (2 * (1 - leverage)), 3],
      ["Leverage", leverage, 3],
      ["Studentised residual", scaled / without.sigma, 2],
      ["Change in slope", fit.slope - without.slope, 3],
    );
  };
});
