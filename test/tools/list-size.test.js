import { openGate } from '../support/gate';

// Clients put the whole list before the model in every request.
test.each([
  ['*', 14_000],
  ['read:notes', 7000],
])('tools/list for the scope %s is at most %d bytes', (scope, most) => {
  const tools = openGate({ files: {} }).gate.tools({ agent: 'helper', scopes: [scope] });
  expect(tools.length).toBeGreaterThan(9);
  expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThanOrEqual(most);
});
