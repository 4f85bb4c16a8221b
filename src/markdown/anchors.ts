import { LIMITS } from '../base/limits';
import { append } from '../base/lists';
import { mapInSteps, runAtOnce, type Steps } from '../base/pace';
import { extensionOf, foldCase } from '../base/paths';
import type { Heading, Note } from './note';

const known = new WeakMap<Note, Anchors>();

/** The places in a note that a link can name after its `#`: headings and block ids. */
export class Anchors {
  /** The block ids as written, by their lower case. */
  readonly ids = new Map<string, string>();
  /** The positions in `headings` of each name. */
  private readonly named = new Map<string, number[]>();

  private constructor(readonly headings: readonly Heading[]) {}

  static of(file: { note: Note }): Anchors {
    return known.get(file.note) ?? runAtOnce(Anchors.inSteps(file));
  }

  /** Afterwards `of` has nothing to do for the same note. */
  static *inSteps({ note }: { note: Note }): Steps<Anchors> {
    const kept = known.get(note);
    if (kept) return kept;
    const anchors = new Anchors(note.headings);
    yield* mapInSteps(note.blockIds ?? [], (id) => anchors.ids.set(id.toLowerCase(), id));
    yield* mapInSteps(note.headings, ({ text }, at) => append(anchors.named, headingKey(text), at));
    known.set(note, anchors);
    return anchors;
  }

  /** Whether a link with this subpath leads somewhere. Footnotes and a drawing's `^group=…` are taken on trust. */
  has(subpath: string): boolean {
    if (/^#*$|^\[\^|^\^\w+=/.test(subpath)) return true;
    return subpath.startsWith('^') ? this.ids.has(subpath.slice(1).toLowerCase()) : this.trail(subpath) !== undefined;
  }

  /** The position in `headings` of each step of `A#B`. As in Obsidian, a step is the next deeper heading of its name. */
  trail(subpath: string): number[] | undefined {
    if (subpath.startsWith('^')) return undefined;
    const trail: number[] = [];
    const levelAt = (at: number): number => this.headings[at]?.level ?? 0;
    for (const step of subpath.split('#').filter(Boolean)) {
      const last = trail.at(-1) ?? -1;
      const next = this.named.get(headingKey(step))?.find((at) => at > last && levelAt(at) > levelAt(last));
      if (next === undefined) return undefined;
      trail.push(next);
    }
    return trail.length > 0 ? trail : undefined;
  }

  /**
   * A subpath that leads to the heading at this position: `preferred` if that does, or else its name under as few
   * parents as it takes. Undefined when an earlier heading captures every spelling.
   */
  spell(position: number, preferred = ''): string | undefined {
    if (this.trail(preferred)?.at(-1) === position) return preferred;
    const spellings: string[] = [];
    const steps: string[] = [];
    let level = Infinity;
    for (const heading of this.headings.slice(0, position + 1).reverse()) {
      if (heading.level >= level) continue;
      level = heading.level;
      steps.unshift(linkName(heading.text));
      spellings.push(steps.join('#'));
    }
    return spellings.find((subpath) => this.trail(subpath)?.at(-1) === position);
  }
}

/** Whether a link to this file names a heading or block that it lacks. Only a parsed Markdown note can lack one. */
export function lacksAnchor(file: { path: string; size: number; note: Note }, subpath?: string): boolean {
  return (
    !!subpath && extensionOf(file.path) === 'md' && file.size <= LIMITS.noteBytes && !Anchors.of(file).has(subpath)
  );
}

/** Equal for headings that Obsidian takes for one when it follows a link. */
export function headingKey(text: string): string {
  return foldCase(text.replace(/[\s!-&(-,./:-@[-^`{-~]+/g, ' ').trim());
}

/** A heading's text without the characters that end a link or change its meaning. */
export function linkName(text: string): string {
  return text.replace(/(?:[\s:#|^\\]|%%|\[\[|\]\]|\]$)+/g, ' ').trim();
}
