import fs from 'node:fs';
import path from 'node:path';
import { openFolderModel } from '../../src/embedding/folder-model';
import { configured } from '../cli/run';
import { eventually, launch } from '../obsidian/support';
import { tempFolder } from '../support/folders';
import { describeWithModel, listen, MODEL_FOLDER, openMeaning } from './support';

const { signal } = new AbortController();
const NOTES = {
  'Sofa.md': 'The cat sleeps on the sofa.\n',
  'Money.md': 'Quarterly taxes are due in April.\n',
  'Bike.md': 'Oil the chain and pump the tyres.\n',
};
const QUESTION = { query: 'where does my kitten nap' };

const CONFIG = {
  model_type: 'bert',
  hidden_act: 'gelu',
  hidden_size: 16,
  intermediate_size: 16,
  num_attention_heads: 1,
  num_hidden_layers: 1,
  vocab_size: 1,
};
const PARTS = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null, added_tokens: [] };
const TOKENIZER = { ...PARTS, model: { type: 'WordPiece', vocab: { '[UNK]': 0 }, unk_token: '[UNK]' } };

function weights(tensor) {
  const header = Buffer.from(
    JSON.stringify({ 'embeddings.word_embeddings.weight': { data_offsets: [0, 64], ...tensor } }),
  );
  return Buffer.concat([Buffer.from(new BigUint64Array([BigInt(header.length)]).buffer), header]);
}

test.each([
  [{}, /model\.safetensors cannot be used: there is no such file/],
  [{ 'config.json': '{"model_type":"mpnet"}' }, /config\.json cannot be used: only BERT models/],
  [{ 'tokenizer.json': '{' }, /tokenizer\.json cannot be used: .*JSON/],
  [{ 'model.safetensors': 'version https://git-lfs' }, /not a safetensors file/],
  [{ 'model.safetensors': weights({ dtype: 'F16', shape: [1, 16] }) }, /only F32/],
  [{ 'model.safetensors': weights({ dtype: 'F32', shape: [2, 8] }) }, /shape/],
  [{ 'model.safetensors': weights({ dtype: 'F32', shape: [1, 16] }) }, /cut short/],
])('a folder that cannot be used is refused with the cause: %#', async (files, cause) => {
  const folder = tempFolder({
    'config.json': `\uFEFF${JSON.stringify(CONFIG)}`,
    'tokenizer.json': JSON.stringify(TOKENIZER),
    ...files,
  });
  await expect(openFolderModel(folder)).rejects.toThrow(cause);
});

describeWithModel('the default model', () => {
  test('gives the vectors that llama.cpp gives for the same weights, whatever it embedded before', async () => {
    const recorded = {
      'The cat sleeps on the sofa.': [0.1625, -0.0738, -0.0299, 0.0401, 0.0194, 0.0506, -0.0581, -0.0197],
      'A kitten naps on the couch.': [0.0512, -0.0237, -0.0409, 0.0731, 0.0221, 0.0308, -0.0282, -0.0364],
      'Quarterly taxes are due in April.': [-0.0543, 0.0079, 0.0952, -0.0313, 0.0265, -0.0278, -0.0128, -0.0675],
    };
    const embed = await openFolderModel(MODEL_FOLDER);
    const vectors = await embed(Object.keys(recorded), signal);
    const starts = vectors.map((vector) => [...vector.slice(0, 8)].map((value) => value / Math.hypot(...vector)));
    expect(starts).toEqual(Object.values(recorded).map((start) => start.map((value) => expect.closeTo(value, 2.5))));

    const [odd, again] = await Promise.all([
      embed(['', '猫 🐈 '.repeat(400)], signal),
      embed(Object.keys(recorded), signal),
    ]);
    expect(odd.every((vector) => vector.every(Number.isFinite))).toBe(true);
    expect(again).toEqual(vectors);
  });

  test('answers on the command line, from a folder beside the config file', async () => {
    const files = Object.fromEntries(Object.entries(NOTES).map(([name, text]) => [`work/${name}`, text]));
    // Enough for the second thread to get some.
    for (let n = 0; n < 12; n++) files[`work/Tax ${n}.md`] = `Taxes for the year ${n}.`;
    const { folder, start } = configured(files, { meaning: { model: 'mini' } });
    fs.symlinkSync(MODEL_FOLDER, path.join(folder, 'mini'), 'junction');
    const { call } = await start();
    await eventually(async () => expect(await call('vault_info')).toMatchObject({ meaning: 'ready' }));
    expect((await call('search', QUESTION)).matches[0]).toMatchObject({ path: 'Sofa.md' });

    const stored = fs.readFileSync(path.join(folder, 'state/work/vectors.txt'), 'utf8');
    const { stateDir, settles } = await openMeaning({
      root: path.join(folder, 'work'),
      settings: { meaning: { model: MODEL_FOLDER } },
    });
    await settles();
    const onOneThread = fs.readFileSync(path.join(stateDir, 'vectors.txt'), 'utf8');
    expect(stored.match(/.+/g).sort()).toEqual(onOneThread.match(/.+/g).sort());
  });

  test('is downloaded by the plugin when the owner turns it on, and not before', async () => {
    const asked = [];
    process.env.HF_ENDPOINT = await listen(({ url }, response) => {
      asked.push(path.basename(url));
      fs.createReadStream(path.join(MODEL_FOLDER, path.basename(url))).pipe(response);
    });
    const { host, call, files } = await launch({ files: NOTES });
    expect([(await call('vault_info')).meaning, asked]).toEqual(['off', []]);
    const states = new Set();
    const { owner } = host;
    owner.subscribe(() => states.add(owner.snapshot().meaning?.state));
    await host.owner.updateSettings({ meaning: { enabled: true } });
    await eventually(() => expect([...states]).toEqual(expect.arrayContaining(['downloading', 'ready'])));
    expect((await call('search', QUESTION)).matches[0]).toMatchObject({ path: 'Sofa.md' });
    expect([asked, files()]).toEqual([['config.json', 'tokenizer.json', 'model.safetensors'], NOTES]);
    await host.owner.updateSettings({ meaning: { enabled: false } });
    expect(await call('vault_info')).toMatchObject({ meaning: 'off' });
  });
});
