import type { Note } from './note';

/** An HTML attribute, a CSS `url()`, or the definition of a reference link. */
const ADDRESSES = [
  /\b(?:src|srcset|href|poster|data)\s*=\s*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'>]+))/gi,
  /\burl\(\s*["']?([^"')\n]+)/gi,
  /^[ \t>]*\[[^[\]\n]+\]:\s*(?:<([^<>\n]+)>|(\S+))/gm,
];

/** All that may name a file in a note and is not one of its links. Most of it names nothing. */
export function addressesIn(text: string, { properties }: Note): string[] {
  const written = ADDRESSES.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1).join('')));
  return [...written, ...textsIn(properties)].flatMap((address) => {
    const whole = [address, ...address.split(/,\s*/).map((choice) => choice.replace(/\s+[\d.]+[wx]$/, ''))];
    const spellings = whole.flatMap((choice) => [choice, decoded(choice.replace(/[?#|].*/, ''))]);
    return [...new Set(spellings.map((spelling) => spelling.trim().normalize('NFC')))].filter((name) =>
      /\.\w+$/.test(name),
    );
  });
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function decoded(address: string): string {
  try {
    return decodeURIComponent(address.replaceAll('&amp;', '&'));
  } catch {
    return address;
  }
}
