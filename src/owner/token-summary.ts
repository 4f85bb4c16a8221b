import { DAY_MS } from '../base/time';
import type { TokenInfo } from '../state/tokens';
import type { TokenSummary } from './api';

const WARNING_MS = 14 * DAY_MS;

/** One agent's tokens. `portChanged` is when the server's address last changed, if the owner is still to hear of it. */
export function tokenSummaries(tokens: TokenInfo[], now: number, portChanged = -Infinity): TokenSummary[] {
  return tokens.map(({ id, issued, expires, lastUsed, pairedApp, apps = [] }) => {
    // At most the last quarter of its life, or a short-lived token would count as expiring from the start.
    const warning = Math.min(WARNING_MS, (expires - issued) / 4);
    const status = now >= expires ? 'expired' : now >= expires - warning ? 'expiring' : 'active';
    return {
      id,
      issued,
      expires,
      lastUsed,
      status,
      apps: pairedApp === undefined ? apps : [pairedApp],
      isPaired: pairedApp !== undefined,
      isRenewed: tokens.some((other) => other.replaces?.includes(id) && now < other.expires),
      hasOldAddress: status !== 'expired' && (lastUsed ?? issued) < portChanged,
    };
  });
}
