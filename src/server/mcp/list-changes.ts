import type { Writable } from 'node:stream';
import { CAPABILITIES } from './identity';
import { idOf, memberOf, paramOf, type RequestId } from './json-rpc';
import { writeLine } from './lines';
import { META } from './revisions';

const LISTS = ['tools', 'resources', 'prompts'];

/** The bridge itself tells the client when the lists can be had again. */
export const BRIDGE_CAPABILITIES = {
  ...CAPABILITIES,
  ...Object.fromEntries(LISTS.map((list) => [list, { listChanged: true }])),
};

/** Tells a client to fetch its lists again: a legacy client unasked, and a modern one on each of its subscriptions. */
export class ListChanges {
  /** Whether the client's latest request was of the modern era. */
  isModern = false;
  private readonly subscriptions = new Map<RequestId | null, string[]>();

  constructor(private readonly output: Writable) {}

  /** Takes a `subscriptions/listen` request, which stays unanswered for as long as it lasts. */
  subscribe(request: unknown): Promise<void> {
    const id = idOf(request);
    const lists = LISTS.filter((list) => memberOf(paramOf(request, 'notifications'), `${list}ListChanged`) === true);
    this.subscriptions.set(id, lists);
    const notifications = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
    return this.notify('subscriptions/acknowledged', { ...tagged(id), notifications });
  }

  unsubscribe(id: unknown): void {
    this.subscriptions.delete(id as RequestId);
  }

  announce(): void {
    if (!this.isModern) for (const list of LISTS) void this.notify(`${list}/list_changed`);
    for (const [id, lists] of this.subscriptions) {
      for (const list of lists) void this.notify(`${list}/list_changed`, tagged(id));
    }
  }

  private notify(name: string, params?: object): Promise<void> {
    return writeLine(this.output, { jsonrpc: '2.0', method: `notifications/${name}`, params });
  }
}

function tagged(subscription: RequestId | null): object {
  return { _meta: { [`${META}subscriptionId`]: subscription } };
}
