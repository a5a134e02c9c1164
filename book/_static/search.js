// Ranks the sections in SEARCH_RECORDS, which the build writes, against the query in the URL.

// A query that contains one phrase of a group also finds the others.
const SYNONYMS = `
  vif | variance inflation factor | variance inflation
  ols | ordinary least squares | least squares
  wls | weighted least squares
  rss | sse | residual sum of squares
  tss | sst | total sum of squares
  mse | mean squared error | mean square error
  rse | residual standard error
  se | standard error
  ci | confidence interval
  df | degrees of freedom
  r2 | r² | r^2 | r squared | coefficient of determination
  anova | analysis of variance
  ancova | analysis of covariance
  glm | generalised linear model
  gam | additive model
  mle | maximum likelihood
  cv | cross validation
  loocv | leave one out
  aic | akaike
  bic | bayesian information criterion
  blue | best linear unbiased estimator
  iid | i.i.d | independent and identically distributed
  qq | q q | quantile quantile
  dag | directed acyclic graph | causal diagram
  ovb | omitted variable bias
  multicollinearity | collinearity | collinear
  heteroscedasticity | non constant variance | unequal variance
  homoscedasticity | constant variance | equal variance
  dummy variable | indicator variable | dummy | indicator
  reference level | baseline level | reference category
  partial f test | extra sum of squares | general linear test
  robust standard error | sandwich | hc3
  logit | log odds
  regularisation | shrinkage
`.trim().split("\n").map((line) => line.split("|").map((phrase) => phrase.trim()));

// Each pattern matches the British and the American spelling, and replaces either.
const SPELLINGS = ["s[ck]edast", "(?<=..[iy])[sz](?=[eia]|$)", "ou?r", "cent(?:er|re?)", "(?<=..[ae])ll?"];
const STOP_WORDS = new Set("a an and are do does for how in is of the to what why".split(" "));
const MAX_RESULTS = 25;
const EXCERPT_LENGTH = 220;

const splitWords = (text) => text.toLowerCase().replace(/['’]s?\b/g, "").match(/[\p{L}\p{N}_]+(?:\.\w+)*/gu) ?? [];

function createWordPattern(word) {
  const stem = word.replace(/(?<=.{4})(icity|ity|ation|ing|ed|es|ic|e)$|(?<=.{2}[^s])s$/, "").replaceAll(".", "\\.");
  const variants = new RegExp(SPELLINGS.map((spelling) => `(${spelling})`).join("|"), "g");
  const pattern = stem.replace(variants, (_, ...groups) => SPELLINGS[groups.findIndex(Boolean)].replace(/\(\?<?=[^)]*\)/g, ""));
  return stem.length < 4 ? `${pattern}s?(?![\\p{L}\\p{N}])` : `${pattern}\\p{L}*`;
}

function createPattern(phrases) {
  const alternatives = phrases.map((phrase) => splitWords(phrase).map(createWordPattern).join("(?:['’]s?)?[\\s\\-–]+"));
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${alternatives.join("|")})`, "giu");
}

// Returns one pattern for each concept in the query. A result must match them all.
function parseQuery(query) {
  let remainder = splitWords(query).join(" ");
  const patterns = [];
  const phrases = SYNONYMS.flatMap((group) => group.map((phrase) => [phrase, group]));
  for (const [phrase, group] of phrases.sort(([a], [b]) => b.length - a.length)) {
    const shortened = remainder.replace(createPattern([phrase]), " ");
    if (shortened !== remainder) patterns.push(createPattern(group));
    remainder = shortened;
  }
  const words = splitWords(remainder).filter((word) => !STOP_WORDS.has(word));
  return [...patterns, ...words.map((word) => createPattern([word]))];
}

function scorePattern(record, pattern) {
  const count = (field) => record[field].match(pattern)?.length ?? 0;
  const inBody = 2 * Math.log2(1 + count("text")) + Math.min(count("code"), 1);
  const score = 10 * !!count("title") + 8 * !!count("terms") + inBody;
  return score && score + 2 * !!count("page");
}

function rankRecords(patterns, phrase) {
  const scored = SEARCH_RECORDS.map((record) => {
    const scores = patterns.map((pattern) => scorePattern(record, pattern));
    const total = scores.reduce((sum, score) => sum + score, 0) / scores.length + scorePattern(record, phrase);
    return { record, score: scores.every(Boolean) ? total * record.weight : 0 };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ record }) => record);
}

function createExcerpt(text, pattern) {
  const index = Math.max(text.search(pattern), 0);
  const sentenceStart = Math.max(...[". ", "? "].map((end) => text.lastIndexOf(end, index))) + 1;
  const start = index - sentenceStart < EXCERPT_LENGTH / 2 ? sentenceStart : text.indexOf(" ", index - 60);
  let excerpt = (start === sentenceStart ? "" : "… ") + text.slice(start).trim();
  if (excerpt.length > EXCERPT_LENGTH) excerpt = `${excerpt.slice(0, excerpt.lastIndexOf(" ", EXCERPT_LENGTH))} …`;
  const parts = excerpt.split(new RegExp(`(${pattern.source})`, "iu"));
  return createElement("p", ...parts.map((part, i) => (i % 2 ? createElement("mark", part) : part)));
}

function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function showResults(query) {
  const patterns = parseQuery(query);
  const phrase = patterns.length === 1 ? patterns[0] : createPattern([query]);
  const records = patterns.length ? rankRecords(patterns, phrase) : [];
  const anyConcept = new RegExp(patterns.map(({ source }) => source).join("|"), "iu");
  const items = records.slice(0, MAX_RESULTS).map(({ url, title, page, text }) => {
    const link = Object.assign(createElement("a", title), { href: url });
    return createElement("li", link, createElement("small", page), createExcerpt(text, anyConcept));
  });
  const count = records.length > MAX_RESULTS ? `The best ${MAX_RESULTS} of ${records.length}` : records.length || "No";
  const status = Object.assign(createElement("p", `${count} result${records.length === 1 ? "" : "s"} for “${query}”.`), { role: "status" });
  const list = Object.assign(createElement("ol", ...items), { className: "search-results" });
  document.querySelector("#search-results").replaceChildren(status, list);
}

{
  const query = new URLSearchParams(location.search).get("q")?.trim().slice(0, 200);
  if (query) {
    for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
    showResults(query);
  }
}
