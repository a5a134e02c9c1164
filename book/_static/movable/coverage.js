Stage.define("coverage", (stage, state, { x, model }) => {
  const [SHOWN, REACH] = [100, 0.2];
  const plot = stage.plot({
    x: [0, SHOWN + 1],
    y: [model.slope - REACH, model.slope + REACH],
    labels: { x: "Sample", y: "Interval for the slope" },
    description: "One confidence interval for each sample, crossing or missing the true slope",
  });
  const normal = Stats.normals(20200206);

  function draw(count) {
    for (let i = 0; i < count; i++) state.samples.push(Stats.responses(x, model, normal));
    fits.push(...state.samples.slice(-count).map((y) => Stats.fit(x, y)));
  }

  let fits = [];
  Object.assign(state, { x, level: 95, samples: [] });
  draw(20);
  stage.legend({ truth: "True slope", covers: "Covers it", misses: "Misses it" });
  stage.slider("level", "Confidence level (%)", { min: 50, max: 99 });
  stage.button("Draw 1", () => draw(1));
  stage.button("Draw 100", () => draw(100));
  stage.button("Start again", () => {
    [fits, state.samples] = [[], []];
    draw(1);
  });

  return () => {
    const critical = Stats.tCritical(x.length - 2, state.level / 100);
    const covers = (fit) => Math.abs(fit.slope - model.slope) <= critical * fit.stdError;
    const first = Math.max(0, fits.length - SHOWN);
    plot.x = [first, first + SHOWN + 1];
    const intervals = fits.slice(first).map((fit, i) => {
      const [at, margin, kind] = [first + i + 1, critical * fit.stdError, covers(fit) ? "covers" : "misses"];
      return [
        plot.segment(at, fit.slope - margin, at, fit.slope + margin, kind),
        plot.dots([at], [fit.slope], kind, plot.width < 500 ? 0.4 : 1.2),
      ];
    });
    plot.draw(intervals, plot.line({ intercept: model.slope, slope: 0 }, "truth"));
    const covering = fits.filter(covers).length;
    stage.show(
      ["Share that cover", (100 * covering) / fits.length, 1, "%"],
      ["Intervals that cover", covering, 0],
      ["Samples", fits.length, 0],
      ["Critical value", critical, 3],
    );
  };
});
