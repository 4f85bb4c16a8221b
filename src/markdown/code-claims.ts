// Which code blocks a plugin claims, told from its bundled source without running it.

/** Whether a plugin claims the blocks of a language, given in lower case. */
export type Claims = (language: string) => boolean;

const CALL = /registerMarkdownCodeBlockProcessor(?:\s*\(\s*(["'`])([^"'`\\$\n]{1,100})\1\s*,)?/g;
/** How a plugin that works on the rendered note finds its blocks there. */
const CLASS = /["'`.]language-([\w+#-]{1,100})/g;
const WORD = /["'`]([\w+#.:-]{1,60})(?=["'`]|\$\{)/g;

/**
 * A language that is spelled out in the call is claimed. Where the plugin works a name out, that name must come from
 * somewhere, so every quoted word of its source and settings counts, and one such as `ad-` counts as a prefix. A source
 * that cannot be read may claim anything. The result takes the settings, so it can be kept while they change.
 */
export function claimsOf(source: string | undefined): (settings: () => unknown) => Claims {
  if (source === undefined) return () => () => true;
  const calls = [...source.matchAll(CALL)].map(([, , language]) => language?.toLowerCase());
  const named = new Set(calls);
  if (source.includes('registerMarkdownPostProcessor')) for (const word of wordsIn(source, CLASS)) named.add(word);
  if (!named.has(undefined)) return () => (language) => named.has(language);
  const quoted = wordsIn(source, WORD);
  return (settings) => {
    const configured = wordsIn(JSON.stringify(settings() ?? {}), WORD);
    const has = (word: string): boolean => quoted.has(word) || configured.has(word);
    return (language) =>
      named.has(language) ||
      (!isPlainLanguage(language) &&
        (has(language) || [...language.matchAll(/[-:_]/g)].some(({ index }) => has(language.slice(0, index + 1)))));
  };
}

/** Blocks that hold data or text, or that Obsidian itself or a checked plugin claims. */
export function isPlainLanguage(language: string): boolean {
  return /^(?:|text|txt|plain|md|markdown|yaml|csv|diff|base|mermaid|query|dataview|tasks)$/.test(language);
}

/** The words are copies, as a slice would keep the whole source in memory. */
function wordsIn(source: string, pattern: RegExp): Set<string> {
  const words = new Set(Array.from(source.matchAll(pattern), ([, word = '']) => word));
  return new Set([...words].join('\n').toLowerCase().split('\n').filter(Boolean));
}
