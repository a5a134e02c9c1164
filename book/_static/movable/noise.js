Stage.define("noise", (stage, state, { x, errors, model, limits, labels }) => {
  const plot = stage.plot({
    ...limits,
    labels,
    description: "Simulated weeks scattered about the true line, with the line fitted to them",
  });
  const normal = Stats.normals(20210120);
  Object.assign(state, { x, sigma: model.sigma });

  stage.legend({ truth: "True line", chosen: "Fitted line" });
  stage.slider("sigma", "Noise, σ", { min: 0, max: 30 });
  stage.button("New sample", () => (errors = x.map(normal)));

  return () => {
    const means = x.map((xi) => model.intercept + model.slope * xi);
    const y = (state.y = means.map((mean, i) => mean + state.sigma * errors[i]));
    const fit = Stats.fit(x, y);
    plot.draw(
      x.map((xi, i) => plot.segment(xi, means[i], xi, y[i], "faint")),
      plot.line(fit, "chosen"),
      plot.line(model, "truth"),
      plot.dots(x, y),
    );
    stage.show(
      ["Fitted slope", fit.slope, 2],
      ["True slope", model.slope, 2],
      ["Fitted intercept", fit.intercept, 1],
      ["Estimate of σ", fit.sigma, 1],
    );
  };
});
