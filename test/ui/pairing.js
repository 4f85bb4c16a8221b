import {
  discoverAuthorizationServerMetadata,
  exchangeAuthorization,
  registerClient,
  startAuthorization,
} from '@modelcontextprotocol/sdk/client/auth.js';

/** Never opened: the test reads the answer from the redirect itself. */
const REDIRECT = 'http://127.0.0.1/callback';

/**
 * Asks as the SDK client does. `page` is what the browser shows, and `token` waits for the owner's answer.
 * With `browse`, that opens the page instead.
 */
export async function startPairing(url, name, browse) {
  const { origin } = new URL(url);
  const metadata = await discoverAuthorizationServerMetadata(origin);
  const clientMetadata = { client_name: name, redirect_uris: [REDIRECT] };
  const known = { metadata, clientInformation: await registerClient(origin, { metadata, clientMetadata }) };
  const { authorizationUrl, codeVerifier } = await startAuthorization(origin, { ...known, redirectUrl: REDIRECT });
  if (browse) return browse(authorizationUrl.href);
  const waiting = await fetch(authorizationUrl);
  const token = async () => {
    const answer = await fetch(origin + waiting.headers.get('refresh').split('url=')[1], { redirect: 'manual' });
    const { code, error } = Object.fromEntries(new URL(answer.headers.get('location')).searchParams);
    if (error) throw new Error(error);
    const grant = { ...known, authorizationCode: code, codeVerifier, redirectUri: REDIRECT };
    return (await exchangeAuthorization(origin, grant)).access_token;
  };
  return { page: await waiting.text(), token };
}
