import fs from 'node:fs/promises';
import { checksumOf } from './checksum';
import { FILE_MODE } from './files';
import { removeAbandoned, replaceFile } from './replace-file';

/**
 * A file that is too large to handle at once is a row of sections. Each has a head: a checksum, then the lengths of its
 * bytes and of its JSON. The checksum covers the one before it, and the first covers a key, so a section fits only in its
 * own place and under its own key. The last section holds `null`.
 */
export interface Section<Json> {
  json: Json;
  /** Valid until the next section is asked for. As it is read, it starts at a multiple of four in its memory. */
  bytes: Buffer;
}

/** It tells damage, not forgery: whoever can write to the state folder can issue tokens too. */
const HASH = 'sha1';
const CHECKSUM = 20;
const HEAD = CHECKSUM + 8;

/** Readers find the old file or the new one. It is not flushed, so after a power cut it may be damaged. */
export function writeSections<Json>(file: string, key: string, sections: AsyncIterable<Section<Json>>): Promise<void> {
  return replaceFile(file, async (temporary) => {
    const handle = await fs.open(temporary, 'wx', FILE_MODE);
    let checksum: Buffer = Buffer.from(key);
    const write = async ({ json, bytes }: Section<Json | null>): Promise<void> => {
      const [text, head] = [Buffer.from(JSON.stringify(json)), Buffer.alloc(HEAD)];
      head.writeUInt32LE(bytes.length, CHECKSUM);
      head.writeUInt32LE(text.length, CHECKSUM + 4);
      checksum = await checksumOf(HASH, [checksum, head.subarray(CHECKSUM), bytes, text]);
      checksum.copy(head);
      await handle.writev([head, bytes, text]);
    };
    try {
      for await (const section of sections) await write(section);
      await write({ json: null, bytes: Buffer.alloc(0) });
    } finally {
      await handle.close();
    }
  });
}

/** Gives only sections that are as they were written under this key. Throws at any other, or if some are missing. */
export async function* readSections<Json>(file: string, key: string): AsyncGenerator<Section<Json>> {
  // What a killed writer left may hold the words of deleted notes, and the next write may be far off.
  await removeAbandoned(file);
  const handle = await fs.open(file);
  try {
    let left = (await handle.stat()).size;
    let memory = Buffer.alloc(0);
    const read = async (length: number): Promise<Buffer> => {
      if ((left -= length) < 0) throw new Error('The file is cut short.');
      if (memory.length < length) memory = Buffer.allocUnsafeSlow(length * 2);
      return memory.subarray(0, (await handle.read(memory, 0, length)).bytesRead);
    };
    let checksum: Buffer = Buffer.from(key);
    for (let head = Buffer.from(await read(HEAD)); ;) {
      const bytes = head.readUInt32LE(CHECKSUM);
      const length = bytes + head.readUInt32LE(CHECKSUM + 4);
      // The next head comes with this body, which halves the reads.
      const body = await read(length + (left > length ? HEAD : 0));
      checksum = await checksumOf(HASH, [checksum, head.subarray(CHECKSUM), body.subarray(0, length)]);
      if (!checksum.equals(head.subarray(0, CHECKSUM))) throw new Error('The file is damaged, or has another key.');
      const json = JSON.parse(body.toString('utf8', bytes, length)) as Json | null;
      if (json === null) return;
      head = Buffer.from(body.subarray(length));
      yield { json, bytes: body.subarray(0, bytes) };
    }
  } finally {
    await handle.close();
  }
}
