import { invalidArgument } from '../base/errors';
import { foldCase } from '../base/paths';
import type { Entry } from '../index/entry';
import { combine, leaf, ROW, THIS, type Code } from './code';
import type { Vault } from './context';
import { quote } from './fault';
import { FILE_FIELDS } from './fields';
import { propertyName } from './properties';
import { FileValue, type Value } from './values';

/** Compiles what an expression reads from files: `note.x`, `file.x`, `formula.x` and `this`. */
export class References {
  private readonly compiled = new Map<string, Code>();
  private readonly underWay: string[] = [];
  private hyphenated?: Set<string>;

  constructor(
    private readonly vault: Vault,
    private readonly formulas: ReadonlyMap<string, string>,
    private readonly compile: (source: string) => Code,
  ) {}

  /** `note.name`, `file.name` or `formula.name`; nothing for any other prefix. */
  prefixed(prefix: string | undefined, name: string): Code | undefined {
    if (prefix === 'note') return this.property(name);
    if (prefix === 'file') return this.fileField(name);
    return prefix === 'formula' ? this.formula(name) : undefined;
  }

  property(written: string): Code {
    const get = this.vault.properties.getter(propertyName(written));
    return leaf((scope) => get(scope.entry), ROW);
  }

  file(): Code {
    return leaf((scope) => new FileValue(scope.entry), ROW);
  }

  fileField(name: string): Code {
    const field = FILE_FIELDS.get(name);
    if (!field) {
      throw invalidArgument(`A file has no field ${quote(name)}. It has: ${[...FILE_FIELDS.keys()].join(', ')}.`);
    }
    return leaf((scope) => field(scope.entry, this.vault), ROW);
  }

  /** Tells the link graph when `code`, which reads `field`, will ask for the backlinks of many files. */
  noted(field: string | undefined, code: Code): Code {
    if (field === 'backlinks' && code.needs & ~THIS) this.vault.graph.needsManyBacklinks = true;
    return code;
  }

  hasFormula(name: string): boolean {
    return this.formulas.has(name);
  }

  formula(name: string): Code {
    const known = this.compiled.get(name);
    if (known) return known;
    const source = this.formulas.get(name);
    if (source === undefined) throw invalidArgument(`No formula is named ${quote(name)}.`);
    if (this.underWay.includes(name)) {
      const cycle = [...this.underWay.slice(this.underWay.indexOf(name)), name];
      throw invalidArgument(`Formulas refer to each other in a cycle: ${cycle.map(quote).join(' -> ')}.`);
    }
    this.underWay.push(name);
    const code = this.oncePerRow(this.compile(source));
    this.underWay.pop();
    this.compiled.set(name, code);
    return code;
  }

  /** `code`, run on the file that `this` stands for. */
  onThis(code: Code): Code {
    const { self } = this.vault;
    if (!self) throw invalidArgument('The query uses `this`. Pass the path of the note that it stands for as "this".');
    return combine([code], (scope) => code.run({ ...scope, entry: self }), THIS);
  }

  /** Whether a visible note has a property of this name, which holds a hyphen. */
  isHyphenatedProperty(name: string): boolean {
    if (!this.hyphenated) {
      const keys = new Set<string>();
      for (const { note } of this.vault.files) for (const key in note.properties) if (key.includes('-')) keys.add(key);
      this.hyphenated = new Set(Array.from(keys, foldCase));
    }
    return this.hyphenated.has(foldCase(name));
  }

  /** Without this, formulas that each use the previous one twice would take exponential time. */
  private oncePerRow(body: Code): Code {
    let entry: Entry | undefined;
    let value: Value = null;
    const code = combine(
      [body],
      (scope) => {
        if (scope.entry !== entry) {
          this.vault.budget.spend(body.size);
          value = body.run({ ...scope, index: 0 });
          entry = scope.entry;
        }
        return value;
      },
      body.needs & (ROW | THIS),
    );
    return { ...code, size: 1 };
  }
}
