export const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

/** Whether `text` is a plain HTTP address on this computer, with no user name or fragment. */
export function isLoopbackUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, host, username, password } = new URL(text);
  return protocol === 'http:' && LOOPBACK_HOST.test(host) && !username && !password && !text.includes('#');
}
