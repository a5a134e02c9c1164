Stage.define("logistic-curve", (stage, state, { x, y, centre, start, limits, labels }) => {
  const plot = stage.plot({ ...limits, labels, description: "Each penguin's sex against its mass, and your logistic curve" });
  const centred = x.map((mass) => mass - centre);
  const predict = ({ intercept, slope }, offset) => 1 / (1 + Math.exp(-intercept - slope * offset));
  const computeLogLikelihood = (curve) =>
    Stats.sum(centred.map((offset, i) => Math.log(y[i] ? predict(curve, offset) : 1 - predict(curve, offset))));

  // Newton's method, which has converged well before the last step.
  const best = { intercept: 0, slope: 0 };
  for (let step = 0; step < 20; step++) {
    const p = centred.map((offset) => predict(best, offset));
    const [a, b, c] = [0, 1, 2].map((power) => Stats.sum(centred.map((t, i) => p[i] * (1 - p[i]) * t ** power)));
    const [u, v] = [0, 1].map((power) => Stats.sum(centred.map((t, i) => (y[i] - p[i]) * t ** power)));
    best.intercept += (c * u - b * v) / (a * c - b * b);
    best.slope += (a * v - b * u) / (a * c - b * b);
  }

  Object.assign(state, { centred, y }, start);
  stage.legend({ chosen: "Your curve", faint: "Observed minus fitted" });
  stage.slider("intercept", "Intercept", { min: -4, max: 4, step: 0.1 });
  stage.slider("slope", "Slope", { min: -2, max: 12, step: 0.1 });
  stage.button("Show maximum likelihood", () => Object.assign(state, best));
  stage.button("Start again", () => Object.assign(state, start));

  return () => {
    plot.draw(
      x.map((mass, i) => plot.segment(mass, y[i], mass, predict(state, centred[i]), "faint pale")),
      plot.path(Stats.grid(...limits.x, 150).map((mass) => [mass, predict(state, mass - centre)]), "chosen"),
      plot.dots(x, y, "dot pale"),
    );
    stage.show(
      ["Your log-likelihood", computeLogLikelihood(state), 2],
      ["Its maximum", computeLogLikelihood(best), 2],
      ["Odds ratio per 100 g", Math.exp(state.slope / 10), 2],
      [`Probability at ${centre} kg`, predict(state, 0), 3],
    );
  };
});
