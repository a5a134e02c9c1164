Stage.define("penalty", (stage, state, { columns: { y, ...predictors }, limits, labels }) => {
  const CLASSES = { Po1: "chosen", Po2: "second" };
  const names = Object.keys(predictors);
  const columns = Object.values(predictors);
  const centred = y.map((value) => value - Stats.mean(y));
  const correlations = columns.map((a) => columns.map((b) => Stats.dot(a, b) / y.length));
  const covariances = columns.map((column) => Stats.dot(column, centred) / y.length);

  // Coordinate descent on RSS/(2n) + l1 Σ|β| + (l2/2) Σβ².
  function solve(l1, l2) {
    const slopes = names.map(() => 0);
    for (let change = 1; change > 1e-9; ) {
      change = 0;
      slopes.forEach((previous, j) => {
        const partial = covariances[j] - Stats.dot(correlations[j], slopes) + previous;
        slopes[j] = (Math.sign(partial) * Math.max(Math.abs(partial) - l1, 0)) / (1 + l2);
        change = Math.max(change, Math.abs(slopes[j] - previous));
      });
    }
    return slopes;
  }

  const computeRSquared = (slopes) =>
    Stats.dot(slopes, covariances.map((c, j) => 2 * c - Stats.dot(correlations[j], slopes))) /
    (Stats.dot(centred, centred) / y.length);

  const grid = Stats.grid(...limits.x, 81);
  const panels = Object.entries({ Ridge: (power) => solve(0, 10 ** power), Lasso: (power) => solve(10 ** power, 0) })
    .map(([method, fit]) => ({
      fit,
      path: grid.map(fit),
      plot: stage.plot({
        ...limits,
        labels: { ...labels, x: `${method}: log₁₀ λ` },
        height: 280,
        description: `${method} slopes against the penalty, with the chosen penalty marked`,
      }),
    }));
  Object.assign(state, { predictors, y, power: -1.5 });
  stage.legend({ chosen: "Po1", second: "Po2", residual: "Six other predictors" });
  stage.slider("power", "Penalty, log₁₀ λ", { min: limits.x[0], max: limits.x[1], step: 0.05 });

  return () => {
    const [ridge, lasso] = panels.map(({ plot, path, fit }) => {
      const slopes = fit(state.power);
      plot.draw(
        names.map((name, j) => plot.path(grid.map((power, i) => [power, path[i][j]]), CLASSES[name] ?? "residual")),
        plot.upright(state.power, "truth"),
        plot.dots(slopes.map(() => state.power), slopes),
      );
      return slopes;
    });
    stage.show(
      ["Penalty, λ", 10 ** state.power, 4],
      ["Non-zero lasso slopes", lasso.filter(Boolean).length, 0],
      ["Ridge R²", computeRSquared(ridge), 3],
      ["Lasso R²", computeRSquared(lasso), 3],
    );
  };
});
