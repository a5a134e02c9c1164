Stage.define("spline-df", (stage, state, { x, y, limits, labels }) => {
  const plot = stage.plot({ ...limits, labels, description: "The crash data, a natural spline and its knots" });
  const sorted = x.toSorted((a, b) => a - b);
  const grid = Stats.grid(sorted[0], sorted.at(-1), 240);
  Object.assign(state, { x, y, df: 3 });
  stage.legend({ chosen: "Natural spline", residual: "Knots" });
  stage.slider("df", "Degrees of freedom", { min: 1, max: 20 });

  // The truncated power basis, constrained to be linear beyond the outer knots.
  function buildBasis(knots, points) {
    const cube = (t, knot) => Math.max(t - knot, 0) ** 3;
    const difference = (t, knot) => (cube(t, knot) - cube(t, knots.at(-1))) / (knots.at(-1) - knot);
    const curves = knots.slice(0, -2).map((knot) => points.map((t) => difference(t, knot) - difference(t, knots.at(-2))));
    return [points.map(() => 1), points, ...curves];
  }

  return () => {
    const knots = Stats.grid(0, 1, state.df + 1).map((share) => Stats.quantile(sorted, share));
    const { predicted, leverages } = Stats.project(buildBasis(knots, [...x, ...grid]), y);
    const residuals = y.map((value, i) => value - predicted[i]);
    const rss = Stats.dot(residuals, residuals);
    plot.draw(
      knots.slice(1, -1).map((knot) => plot.upright(knot, "residual")),
      plot.dots(x, y, "dot", 3),
      plot.path(grid.map((t, i) => [t, predicted[x.length + i]]), "chosen"),
    );
    stage.show(
      ["Leave-one-out MSE", Stats.mean(residuals.map((e, i) => (e / (1 - leverages[i])) ** 2)), 0],
      ["Training MSE", rss / x.length, 0],
      ["R²", 1 - rss / Stats.squaresAboutMean(y), 3],
      ["Interior knots", knots.length - 2, 0],
    );
  };
});
