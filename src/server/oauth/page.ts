import { createHash } from 'node:crypto';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { send } from '../http/exchange';
import type { Attempt } from './pairings';

const STYLE =
  ':root{color-scheme:light dark}' +
  'body{font:1.1rem/1.5 system-ui,sans-serif;max-width:30rem;margin:15vh auto;padding:0 1rem;text-align:center;' +
  'overflow-wrap:anywhere}h1{font-size:1.4rem}#code{font:600 3rem ui-monospace,monospace;margin:1.5rem 0}';

function asText(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function sendPage(
  response: ServerResponse,
  status: number,
  title: string,
  html: string,
  more?: OutgoingHttpHeaders,
): void {
  const style = `'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;
  const headers = {
    'Content-Type': 'text/html; charset=utf-8',
    'Content-Security-Policy': `default-src 'none'; style-src ${style}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
    'Referrer-Policy': 'no-referrer',
    ...more,
  };
  const head = `<meta name="viewport" content="width=device-width"><title>Vault Gate</title><style>${STYLE}</style>`;
  send(response, status, headers, `<!doctype html><html lang="en">${head}<h1>${title}</h1>${html}</html>`);
}

/** The page has no script and no button: consent is given in Obsidian. It moves on by itself once the owner answers. */
export function sendWaitingPage(response: ServerResponse, { client, matchCode, id }: Attempt): void {
  const html =
    `<p><strong><bdi>${asText(client.client_name)}</bdi></strong> asks to use your vault.</p>` +
    `<p id="code">${matchCode}</p>` +
    '<p>Check that Obsidian shows the same code, and choose there what this agent may see. Keep this page open.</p>';
  sendPage(response, 200, 'Continue in Obsidian', html, { Refresh: `1; url=/authorize/wait?attempt=${id}` });
}

export function sendErrorPage(response: ServerResponse, status: number, message: string): void {
  sendPage(response, status, 'Not paired', `<p>${asText(message)}</p>`);
}
