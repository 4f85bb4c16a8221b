import { type App, Notice } from 'obsidian';
import { messageOf } from '../../base/errors';
import type { Owner, Snapshot } from '../../owner/api';

/** Shows why something failed, or with `''` takes the last reason away. */
type Report = (reason: string) => void;

const REASON_MS = 12_000;

const reportInNotice: Report = (reason) => void (reason && new Notice(reason, REASON_MS));

/** One part of the interface, for as long as it is on screen: it follows the snapshot and runs the owner's commands. */
export class Ui {
  /** Lives as long as the plugin. */
  readonly root: Ui;
  closed = false;
  private readonly drawings = new Set<(snapshot: Snapshot) => void>();
  private readonly cleanUps = new Set<() => void>();

  constructor(
    readonly app: App,
    readonly owner: Owner,
    private readonly report: Report = reportInNotice,
    root?: Ui,
  ) {
    this.root = root ?? this;
    if (!root) this.onClose(owner.subscribe(() => this.redraw()));
  }

  get snapshot(): Snapshot {
    return this.owner.snapshot();
  }

  /** A part inside this one. It closes with it, if not before. */
  part(report = this.report): Ui {
    const part = new Ui(this.app, this.owner, report, this.root);
    const close = (): void => part.close();
    this.onClose(close);
    part.onClose(() => this.cleanUps.delete(close));
    return part;
  }

  /** Calls `draw` now, after each change of the snapshot, and after each command. */
  draw(draw: (snapshot: Snapshot) => void): void {
    this.root.drawings.add(draw);
    this.onClose(() => this.root.drawings.delete(draw));
    draw(this.snapshot);
  }

  /** Calls `draw` now, and whenever what `select` gives is different. */
  follow<Value>(select: (snapshot: Snapshot) => Value, draw: (value: Value) => void): void {
    let drawn: string | undefined;
    this.draw((snapshot) => {
      const value = select(snapshot);
      const json = JSON.stringify([value]);
      if (json === drawn) return;
      drawn = json;
      draw(value);
    });
  }

  /** Never rejects. A failure always shows its reason, even if this part has closed meanwhile. */
  async run(command: () => unknown): Promise<void> {
    this.report('');
    try {
      await command();
    } catch (error) {
      (this.closed ? reportInNotice : this.report)(messageOf(error));
    } finally {
      this.root.redraw();
    }
  }

  /** Runs `load` one at a time: any number of requests during a run make one more run. A failure shows in `errorEl`. */
  loader(errorEl: { setText(text: string): void }, load: () => Promise<void>): () => void {
    let [running, wanted] = [false, false];
    const drain = async (): Promise<void> => {
      running = true;
      while (wanted && !this.closed) {
        wanted = false;
        errorEl.setText(await load().then(() => '', messageOf));
      }
      running = false;
    };
    return () => {
      wanted = true;
      if (!running) void drain();
    };
  }

  onClose(cleanUp: () => void): void {
    if (this.closed) cleanUp();
    else this.cleanUps.add(cleanUp);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    for (const cleanUp of [...this.cleanUps]) cleanUp();
    this.cleanUps.clear();
  }

  private redraw(): void {
    if (this.closed) return;
    const { snapshot } = this;
    for (const draw of [...this.drawings]) if (this.drawings.has(draw)) draw(snapshot);
  }
}
