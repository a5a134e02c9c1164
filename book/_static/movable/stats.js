// The statistics behind the movable figures. The tests compare them with the Python library's.
const Stats = {
  sum: (values) => values.reduce((total, value) => total + value, 0),
  mean: (values) => Stats.sum(values) / values.length,
  range: (count) => Array.from({ length: count }, (_, i) => i),
  grid: (low, high, count) => Stats.range(count).map((i) => low + ((high - low) * i) / (count - 1)),

  // Over the length of `a`; `b` may be longer.
  dot: (a, b) => a.reduce((total, value, i) => total + value * b[i], 0),

  quantile(sorted, share) {
    const position = share * (sorted.length - 1);
    const below = sorted[Math.floor(position)];
    return below + (position % 1) * (sorted[Math.ceil(position)] - below);
  },

  // Least squares by Gram-Schmidt. Rows of `columns` beyond the length of `y` are only predicted.
  project(columns, y) {
    const dotFitted = (a, b) => Stats.dot(a.slice(0, y.length), b);
    const basis = [];
    for (let column of columns) {
      for (const unit of [...basis, ...basis]) { // the second pass removes rounding error
        const overlap = dotFitted(unit, column);
        column = column.map((value, i) => value - overlap * unit[i]);
      }
      const norm = Math.sqrt(dotFitted(column, column));
      basis.push(column.map((value) => value / norm));
    }
    const coordinates = basis.map((unit) => Stats.dot(y, unit));
    const rows = columns[0].map((_, i) => basis.map((unit) => unit[i]));
    return { predicted: rows.map((row) => Stats.dot(row, coordinates)), leverages: rows.map((row) => Stats.dot(row, row)) };
  },

  squaresAboutMean(values) {
    const mean = Stats.mean(values);
    return Stats.sum(values.map((value) => (value - mean) ** 2));
  },

  sd: (values) => Math.sqrt(Stats.squaresAboutMean(values) / (values.length - 1)),

  rss: (x, y, line) => Stats.sum(x.map((xi, i) => (y[i] - line.intercept - line.slope * xi) ** 2)),

  fit(x, y) {
    const xBar = Stats.mean(x);
    const sxx = Stats.squaresAboutMean(x);
    const slope = Stats.sum(x.map((xi, i) => (xi - xBar) * y[i])) / sxx;
    const intercept = Stats.mean(y) - slope * xBar;
    const rss = Stats.rss(x, y, { intercept, slope });
    const sigma = Math.sqrt(rss / (x.length - 2));
    return { intercept, slope, rss, sigma, xBar, sxx, stdError: sigma / Math.sqrt(sxx) };
  },

  tDensity(t, df) {
    // The constant for df follows from the one for df - 2, down to 1/π or 1/2.
    let constant = df % 2 ? 1 / Math.PI : 1 / 2;
    for (let k = df; k > 2; k -= 2) constant *= (k - 1) / (k - 2);
    return (constant / Math.sqrt(df)) * (1 + (t * t) / df) ** (-(df + 1) / 2);
  },

  // The two-sided p-value, for whole df: Abramowitz and Stegun, 26.7.3 and 26.7.4.
  tPValue(t, df) {
    const angle = Math.atan(Math.abs(t) / Math.sqrt(df));
    const odd = df % 2;
    let term = odd ? Math.cos(angle) : 1;
    let series = 0;
    for (let k = odd; k <= df - 2; k += 2) {
      series += term;
      term *= (Math.cos(angle) ** 2 * (k + 1)) / (k + 2);
    }
    const inside = Math.sin(angle) * series;
    return 1 - (odd ? (2 / Math.PI) * (angle + inside) : inside);
  },

  tCritical(df, level) {
    let [low, high] = [0, 100];
    while (high - low > 1e-10) {
      const middle = (low + high) / 2;
      if (Stats.tPValue(middle, df) > 1 - level) low = middle;
      else high = middle;
    }
    return low;
  },

  // Standard normal draws from a seed (Lehmer's generator, then Box-Muller), so that a class
  // that presses the same buttons sees the same samples.
  normals(seed) {
    const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  },

  responses: (x, model, normal) =>
    x.map((xi) => model.intercept + model.slope * xi + model.sigma * normal()),
};
