Stage.define("collider", (stage, state, { x, y, total, limits, labels }) => {
  const plot = stage.plot({ ...limits, labels, description: "All applicants, those admitted, and a line fitted to each group" });
  const ranking = Stats.range(x.length).sort((i, j) => total[j] - total[i]);
  const overall = Stats.fit(x, y);

  // Adjusting for the total is regressing what it leaves of y on what it leaves of x.
  function removeTotal(values) {
    const { intercept, slope } = Stats.fit(total, values);
    return values.map((value, i) => value - intercept - slope * total[i]);
  }
  const adjusted = Stats.fit(removeTotal(x), removeTotal(y));

  Object.assign(state, { x, y, total, percent: 100 });
  stage.legend({ chosen: "Admitted", truth: "All applicants" });
  stage.slider("percent", "Admitted (%)", { min: 10, max: 100 });

  return () => {
    const count = Math.round((x.length * state.percent) / 100);
    const select = (indices) => [x, y].map((values) => indices.map((i) => values[i]));
    const admitted = select(ranking.slice(0, count));
    const fit = Stats.fit(...admitted);
    plot.draw(
      plot.dots(...select(ranking.slice(count)), "excluded", 2.5),
      plot.dots(...admitted, "dot", 3.5),
      plot.line(fit, "chosen"),
      plot.line(overall, "truth"),
    );
    stage.show(
      ["Slope, admitted", fit.slope, 2],
      ["Slope, all", overall.slope, 2],
      ["Slope, adjusted for total", adjusted.slope, 2],
      ["Number admitted", count, 0],
    );
  };
});
