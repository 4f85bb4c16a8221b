import type { VaultPolicy } from '../policy/vault-policy';

/** The policy that a vault is served under. The same settings give the same object. */
export class CurrentPolicy {
  private last?: VaultPolicy;

  constructor(
    private readonly load: () => VaultPolicy,
    /** Gets each policy, the first included, before any call is served under it. */
    private readonly prepare: (policy: VaultPolicy) => void,
    private readonly onChange: () => void,
  ) {}

  /** Reads the settings again, and reports a change. Throws while they are damaged. */
  reload(): VaultPolicy {
    const before = this.last;
    const policy = this.load();
    if (policy !== before) this.prepare(policy);
    this.last = policy;
    if (before && before !== policy) this.onChange();
    return policy;
  }
}
