/** Round numbers from low to high, at most about `most` of them. */
export function ticks(low, high, most) {
  const rough = (high - low) / most || 1;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((times) => decade * times >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** A tick's number, short but with every digit that tells it from its neighbors. */
export function tickLabel(value) {
  const isExtreme = value && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e6);
  return (isExtreme ? value.toExponential().replace("e+", "e") : String(value)).replaceAll("-", "−");
}
