Stage.define("tail-area", (stage, state, { t: start, df }) => {
  const EDGE = 5;
  const plot = stage.plot({
    x: [-EDGE, EDGE],
    y: [0, 0.42],
    labels: { x: "t statistic" },
    height: 290,
    description: "The t density, with the two tails beyond the chosen t shaded",
  });
  Object.assign(state, { df, point: [start, 0.21] });

  stage.legend({ chosen: "Your t", truth: "Critical values at 5%" });
  stage.handle(plot, "t statistic", state.point, [0.01, 0]);
  stage.slider("df", "Degrees of freedom", { min: 1, max: 120 });

  const curve = (from, to) =>
    Stats.range(151)
      .map((i) => from + ((to - from) * i) / 150)
      .map((t) => [t, Stats.tDensity(t, state.df)]);
  const tail = (from, to) => plot.path([[from, 0], ...curve(from, to), [to, 0]], "tail");

  return () => {
    const t = state.point[0];
    const p = Stats.tPValue(t, state.df);
    const critical = Stats.tCritical(state.df, 0.95);
    const places = Math.max(4, 1 - Math.floor(Math.log10(p / 2)));
    plot.draw(
      plot.path([[-EDGE, 0], ...curve(-EDGE, EDGE), [EDGE, 0]], "under"),
      [tail(Math.abs(t), EDGE), tail(-Math.abs(t), -EDGE)],
      plot.path(curve(-EDGE, EDGE), "density"),
      [plot.upright(critical, "truth"), plot.upright(-critical, "truth"), plot.upright(t, "chosen")],
    );
    stage.show(
      ["Two-sided p-value", p, places],
      ["One tail", p / 2, places],
      ["t", t, 2],
      ["Critical value", critical, 3],
    );
  };
});
