import { join, resolve } from 'node:path';
import { messageOf } from '../base/errors';
import type { MeaningSettings } from '../policy/schema';
import { DEFAULT_MODEL } from './default-model';
import { download, holdsModel } from './download';
import { LastingFailure, type Embed, type Progress } from './embedder';
import { endpointModel } from './endpoint';
import { openFolderModel } from './folder-model';
import { VectorStore } from './vector-store';
import type { Vector } from './vectors';

/**
 * A model is known by its answer to the first, as an endpoint may serve another under the same name. The others are its
 * translation and an unrelated sentence, in Russian and in Chinese.
 */
const SAMPLES = [
  'The dog is sleeping in the garden.',
  'Собака спит в саду.',
  'Налоги нужно платить весной.',
  '狗在花园里睡觉。',
  '春天必须缴纳税款。',
];

/** Where one host keeps one vault's models and vectors. */
export interface Places {
  stateDir: string;
  /** Where a relative folder starts. */
  base: string;
  /** The folders that may hold downloaded models. */
  models: [string, ...string[]];
  /** The command that downloads the default model. Without one, it is downloaded to the first of `models` when missing. */
  downloadCommand?: string;
}

/** Opens the model that the settings name. It works until `signal` aborts. */
export type OpenModel = (
  settings: MeaningSettings,
  signal: AbortSignal,
  onDownload: (bytes: Progress) => void,
) => Promise<Model>;

/** `inParallel` is for a host that can run the model of a folder on more than one thread. */
export function modelOpener(places: Places, inParallel?: (folder: string, own: Embed) => Embed | undefined): OpenModel {
  return async (settings, signal, onDownload) => {
    const { url, model } = settings;
    const file = join(places.stateDir, 'vectors.txt');
    const bind = (embed: Embed) => (texts: readonly string[]) => embed(texts, signal);
    if (url !== undefined) return Model.open({ single: bind(endpointModel(url, model)) }, settings, file);
    const folder = model === 'default' ? await defaultFolder(places, signal, onDownload) : resolve(places.base, model);
    const own = await openFolderModel(folder);
    const parallel = inParallel?.(folder, own);
    return Model.open({ single: bind(own), parallel: parallel && bind(parallel) }, settings, file);
  };
}

async function defaultFolder(places: Places, signal: AbortSignal, onDownload: (bytes: Progress) => void) {
  const { models, downloadCommand } = places;
  const within = (folder: string) => join(folder, DEFAULT_MODEL.name);
  for (const folder of new Set(models.map(within))) if (await holdsModel(folder, DEFAULT_MODEL)) return folder;
  if (downloadCommand) throw new Error(`The default model is missing or damaged. To fetch it: ${downloadCommand}`);
  await download(within(models[0]), DEFAULT_MODEL, signal, onDownload).catch((error: unknown) => {
    throw new LastingFailure(`${messageOf(error)} To try again, turn the switch off and on.`);
  });
  return within(models[0]);
}

type BoundEmbed = (texts: readonly string[]) => ReturnType<Embed>;

/** Both give the same vectors. `parallel` is quicker for many jobs at once, and may keep one waiting longer. */
interface Runners {
  single: BoundEmbed;
  parallel?: BoundEmbed;
}

/** A working model, and the vectors that it has given. */
export class Model {
  /** After a failure, the endpoint that answers next may have another model. */
  private doubted = false;
  private confirming?: Promise<void>;

  private constructor(
    private readonly run: Runners,
    private readonly settings: MeaningSettings,
    private readonly file: string,
    /** Replaced by an empty one when the model turns out to be another. */
    public store: VectorStore,
    /** The vectors of `SAMPLES`. */
    private samples: Vector[],
  ) {}

  static async open(run: Runners, settings: MeaningSettings, file: string): Promise<Model> {
    const samples = await run.single(SAMPLES);
    return new Model(run, settings, file, await VectorStore.open(file, samples[0] ?? []), samples);
  }

  /** To a model that knows only English, any two sentences in another script are more alike than a translation. */
  get isMultilingual(): boolean {
    const similarity = (a: number, b: number) =>
      this.store.vectors.compare(this.samples[a] ?? [], this.samples[b] ?? []);
    return [1, 3].some((translation) => similarity(translation, 0) > similarity(translation, translation + 1));
  }

  /** The text that is embedded for a passage. */
  passage(text: string): string {
    return (this.settings.passagePrefix ?? '') + text;
  }

  /** How many calls of `embedPassages` at once keep the model busy. */
  get concurrency(): number {
    return this.run.parallel ? 8 : 1;
  }

  /** Takes what `passage` gives. */
  embedPassages(texts: readonly string[]): Promise<Vector[]> {
    return this.embed(this.run.parallel ?? this.run.single, texts);
  }

  embedQueries(texts: readonly string[]): Promise<Vector[]> {
    const prefix = this.settings.queryPrefix ?? '';
    return this.embed(
      this.run.single,
      texts.map((text) => prefix + text),
    );
  }

  /** Throws unless the model works. */
  confirm(): Promise<void> {
    return (this.confirming ??= this.checkSample().finally(() => (this.confirming = undefined)));
  }

  /** The vectors fit `store` as it is when they arrive. */
  private async embed(run: BoundEmbed, texts: readonly string[]): Promise<Vector[]> {
    if (this.doubted) await this.confirm();
    try {
      const vectors = await run(texts);
      if (vectors.every(({ length }) => length === this.samples[0]?.length)) return vectors;
      throw new Error('The model gave vectors of another length than before.');
    } catch (error) {
      this.doubted = true;
      throw error;
    }
  }

  private async checkSample(): Promise<void> {
    const samples = await this.run.single(SAMPLES);
    const [sample = []] = samples;
    if (sample.length !== this.samples[0]?.length || !this.store.isFrom(sample)) {
      [this.store, this.samples] = [await VectorStore.open(this.file, sample), samples];
    }
    this.doubted = false;
  }
}
