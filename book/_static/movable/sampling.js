Stage.define("sampling", (stage, state, { x: wings, model, limits, labels }) => {
  const [BIN, REACH, LINES] = [0.01, 0.3, 60];
  const scatter = stage.plot({
    ...limits,
    labels,
    height: 290,
    description: "The latest sample and its line, over the lines of earlier samples",
  });
  const histogram = stage.plot({
    x: [model.slope - REACH, model.slope + REACH],
    y: [0, 1],
    labels: { x: "Slope of each sample" },
    height: 290,
    description: "Histogram of the slopes so far, under the normal curve that theory predicts",
  });
  const normal = Stats.normals(20200204);

  function sample() {
    state.y = Stats.responses(state.x, model, normal);
    state.fits.push(Stats.fit(state.x, state.y));
  }

  // A smaller sample takes wing lengths at even steps through the sorted real ones.
  function restart() {
    state.x = Stats.range(state.n).map((i) => wings[Math.floor(((i + 0.5) * wings.length) / state.n)]);
    state.fits = [];
    sample();
  }

  state.n = wings.length;
  restart();
  stage.legend({ truth: "Truth and theory", chosen: "Latest sample", earlier: "Earlier samples" });
  stage.slider("n", "Sample size, n", { min: 10, max: wings.length, changed: restart });
  stage.button("Draw 1", sample);
  stage.button("Draw 100", () => Stats.range(100).forEach(sample));
  stage.button("Start again", restart);

  return () => {
    const latest = state.fits.at(-1);
    const slopes = state.fits.map((fit) => fit.slope);
    const theory = model.sigma / Math.sqrt(latest.sxx);
    scatter.draw(
      scatter.dots(state.x, state.y, "dot pale", 3),
      state.fits.slice(-LINES, -1).map((fit) => scatter.line(fit, "earlier")),
      scatter.line(latest, "chosen"),
      scatter.line(model, "truth"),
    );

    const counts = new Map();
    for (const bin of slopes.map((slope) => Math.floor(slope / BIN))) counts.set(bin, (counts.get(bin) ?? 0) + 1);
    // The curve is the expected count in each bin. It starts at a height that a few samples can fill.
    const peak = Math.max(4, (slopes.length * BIN) / (theory * Math.sqrt(2 * Math.PI)));
    const curve = Stats.range(241).map((i) => {
      const offset = REACH * (i / 120 - 1);
      return [model.slope + offset, peak * Math.exp(-0.5 * (offset / theory) ** 2)];
    });
    histogram.y = [0, 1.1 * Math.max(peak, ...counts.values())];
    histogram.draw(
      [...counts].map(([bin, count]) => histogram.rectangle(bin * BIN, 0, (bin + 1) * BIN, count, "bar")),
      histogram.path(curve, "truth"),
      histogram.upright(latest.slope, "chosen"),
    );
    stage.show(
      ["SD of the slopes", Stats.sd(slopes), 4],
      ["SD by formula", theory, 4],
      ["Latest slope", latest.slope, 3],
      ["Samples", slopes.length, 0],
    );
  };
});
