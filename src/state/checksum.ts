import { createHash } from 'node:crypto';
import { Pacer } from '../base/pace';

const HASHED_AT_ONCE = 1 << 20;

/** The hash of `parts`, one after another, with pauses in long ones. */
export async function checksumOf(algorithm: 'sha1' | 'sha256', parts: readonly Buffer[]): Promise<Buffer> {
  const [hash, pacer] = [createHash(algorithm), new Pacer()];
  for (const part of parts) {
    for (let at = 0; at < part.length; at += HASHED_AT_ONCE) {
      if (pacer.due()) await pacer.pause();
      hash.update(part.subarray(at, at + HASHED_AT_ONCE));
    }
  }
  return hash.digest();
}
