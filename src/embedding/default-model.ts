/** The model behind `"model": "default"`. Each file is pinned, so neither its host nor a mirror can change it. */
export const DEFAULT_MODEL = {
  name: 'all-MiniLM-L6-v2',
  host: 'huggingface.co',
  path: 'sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41',
  files: [
    { name: 'config.json', bytes: 612, sha256: '953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41' },
    {
      name: 'tokenizer.json',
      bytes: 466_247,
      sha256: 'be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037',
    },
    {
      name: 'model.safetensors',
      bytes: 90_868_376,
      sha256: '53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db',
    },
  ],
};

export type PinnedModel = typeof DEFAULT_MODEL;

export function bytesOf({ files }: PinnedModel): number {
  return files.reduce((total, { bytes }) => total + bytes, 0);
}

/** What will be downloaded, for the owner. */
export function describeDownload(): string {
  return `${DEFAULT_MODEL.name} (${Math.round(bytesOf(DEFAULT_MODEL) / 1e6)} MB) from ${DEFAULT_MODEL.host}`;
}
