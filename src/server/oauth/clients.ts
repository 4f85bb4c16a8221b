import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { appName } from '../app-name';
import { isLoopbackUrl } from '../../base/loopback';

/** An OAuth error, with the code that the standard gives it. */
export class OAuthError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

const metadata = z.object({
  client_name: z
    .string()
    .nullish()
    .transform((name) => appName(name) ?? 'Unnamed client'),
  redirect_uris: z
    .array(z.string().max(300))
    .max(10)
    .transform((uris) => uris.filter(isLoopbackUrl)),
});

export type Client = z.output<typeof metadata> & { client_id: string };

function readMetadata(json: Buffer): z.output<typeof metadata> | undefined {
  try {
    return metadata.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}

/**
 * A registration grants nothing, so none is stored: the id encodes it. It thus outlives a restart, and no flood can
 * push one out. Redirects that are not loopback are left out, since some clients offer both kinds.
 */
export function registerClient(body: Buffer): Client {
  const client = readMetadata(body);
  if (!client) {
    throw new OAuthError(
      'invalid_client_metadata',
      'Send JSON with redirect_uris: at most 10, of 300 characters each.',
    );
  }
  if (client.redirect_uris.length === 0) {
    throw new OAuthError('invalid_redirect_uri', 'A redirect must be an http address on 127.0.0.1 or localhost.');
  }
  const spelled = JSON.stringify({ ...client, instance: randomBytes(6).toString('hex') });
  return { ...client, client_id: Buffer.from(spelled).toString('base64url') };
}

/** Anyone can make up an id, so it is checked here just as a registration is. */
export function findClient(id: string): Client {
  const client = readMetadata(Buffer.from(id, 'base64url'));
  if (!client) throw new OAuthError('invalid_client', 'This client is not registered. Add the server to it again.');
  return { ...client, client_id: id };
}

/** A native app takes whichever port is free when it asks, so the port need not be the registered one (RFC 8252, 7.3). */
export function isRegisteredRedirect({ redirect_uris }: Client, uri: string): boolean {
  const withoutPort = (address: string): string => Object.assign(new URL(address), { port: '' }).href;
  return isLoopbackUrl(uri) && redirect_uris.map(withoutPort).includes(withoutPort(uri));
}
