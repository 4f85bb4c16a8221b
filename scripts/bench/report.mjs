export function figure(value) {
  if (typeof value !== 'number') return value ?? '';
  return value >= 100 ? Math.round(value).toLocaleString('en-US') : String(Number(value.toPrecision(3)));
}

export function spread(times) {
  return times && `${figure(times.p50)} / ${figure(times.p95)}`;
}

export function printTable(title, header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.map(figure).join(' | ')} |`);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}

export const atLeast = (bound) => ({ text: `≥ ${bound}`, holds: (value) => value >= bound });
export const atMost = (bound) => ({ text: `≤ ${bound}`, holds: (value) => value <= bound });
export const YES = { text: 'yes', holds: (value) => value === true };

/** A row is `[measure, target, valueOf(door)]`. A verdict is taken before rounding; `undefined` has none. */
export function printTargets(title, doors, rows) {
  const cell = (target, value) => {
    if (value === undefined) return 'n/a';
    const shown = typeof value === 'boolean' ? (value ? 'yes' : 'no') : figure(value);
    return `${shown} ${target.holds(value) ? 'pass' : '**miss**'}`;
  };
  printTable(
    title,
    ['Measure', 'Target', ...doors],
    rows.map(([measure, target, valueOf]) => [measure, target.text, ...doors.map((d) => cell(target, valueOf(d)))]),
  );
}

export function progress(message) {
  console.error(`bench: ${message}`);
}
