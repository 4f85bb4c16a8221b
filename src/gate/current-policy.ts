import type { VaultPolicy } from '../policy/vault-policy';

/** The policy that a vault is served under. The same settings give the same object. */
export class CurrentPolicy {
  private last?: VaultPolicy;

  constructor(
    private readonly load: () => VaultPolicy,
    private readonly onChange: (before: VaultPolicy, after: VaultPolicy) => void,
  ) {}

  /** Reads the settings again, and reports a change. Throws while they are damaged. */
  reload(): VaultPolicy {
    const before = this.last;
    const policy = (this.last = this.load());
    if (before && before !== policy) this.onChange(before, policy);
    return policy;
  }
}
