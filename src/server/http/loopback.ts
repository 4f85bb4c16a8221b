import type { IncomingMessage } from 'node:http';
import { GateError } from '../../base/errors';
import { LOOPBACK_HOST } from '../../base/loopback';

/** What Docker and Podman call this computer, from inside a container. */
const CONTAINER_HOST = /^host\.(?:docker|containers)\.internal(:\d{1,5})?$/i;

/** Anyone's DNS can answer for such a name, so a request that uses it gets nothing without a token. */
export function isFromContainer({ headers }: IncomingMessage): boolean {
  return CONTAINER_HOST.test(headers.host ?? '');
}

/**
 * Keeps web pages out. The Host check defeats DNS rebinding, and takes any port so that a tunnel works. A page on
 * another local port is as foreign as any other. Browsers send no Origin with images and links, but do say where
 * those came from.
 */
export function checkSource({ headers }: IncomingMessage): void {
  const host = LOOPBACK_HOST.exec(headers.host ?? '') ?? CONTAINER_HOST.exec(headers.host ?? '');
  if (!host) throw new GateError('forbidden', 'The Host header must be 127.0.0.1, localhost or host.docker.internal.');
  const { origin, 'sec-fetch-site': site } = headers;
  const source = origin?.startsWith('http://') ? LOOPBACK_HOST.exec(origin.slice('http://'.length)) : null;
  if ((origin !== undefined && (!source || source[1] !== host[1])) || site === 'cross-site' || site === 'same-site') {
    throw new GateError('forbidden', 'Requests from a web page of another Origin are refused.');
  }
}
