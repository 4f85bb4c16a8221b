export type PathOperation = 'read' | 'write' | 'delete';

/** Whose `acl` decided. */
export type AclOwner = 'root' | 'vault' | 'agent';

/** Why a caller may or may not reach a path. For the owner alone, since it can name hidden things. */
export type Reason =
  | { kind: 'list-entry'; whose: AclOwner; list: PathOperation; pattern: string; allowed: boolean }
  | { kind: 'not-listed' | 'list-omitted'; whose: AclOwner; list: PathOperation }
  | { kind: 'rule'; whose: AclOwner; number: number; pattern: string; scope: string; effect: RuleEffect }
  | { kind: 'default-scopes'; whose: AclOwner; scope: string; allowed: boolean }
  | { kind: 'scope-missing' | 'scope-withheld'; scope: string }
  | { kind: 'tag'; tag: string }
  | { kind: 'held'; from: string }
  | { kind: 'hidden-link'; link: string }
  | { kind: 'token'; claims?: string; fault: string }
  | { kind: 'rate'; tier: string }
  | { kind: 'link'; target: string; because: Reason }
  | { kind: 'drop-box'; because: Reason }
  | { kind: keyof typeof PLAIN_REASONS };

type RuleEffect = 'hides' | 'grants' | 'withholds';

const PLAIN_REASONS = {
  unrestricted: 'no rule restricts it',
  root: 'the vault root always lists',
  'dot-name': 'names that start with a dot are always denied',
  'read-only': 'read-only is on',
  'command-not-listed': 'the command is not among the allowed commands',
  'not-readable': 'the agent may not read it',
  'tags-unknown': 'hideTags is set, and the tags of this file cannot be read',
  'hard-link': 'it has several hard links',
  'special-file': 'it is not a regular file',
  'leaves-vault': 'it is a link that leads out of the vault',
};

/** A reason in the words of the settings file, as the audit log and the command line give it. */
export function describeReason(reason: Reason): string {
  const whose = 'whose' in reason ? `the ${reason.whose}'s` : '';
  switch (reason.kind) {
    case 'list-entry': {
      const entry = JSON.stringify(reason.allowed ? reason.pattern : `!${reason.pattern}`);
      return `${entry} in ${whose} ${reason.list}Paths ${reason.allowed ? 'allows' : 'denies'} it`;
    }
    case 'not-listed':
      return `no entry in ${whose} ${reason.list}Paths allows it`;
    case 'list-omitted':
      return `${whose} ${reason.list}Paths is omitted, which allows no reads here`;
    case 'rule': {
      const { scope } = reason;
      const effect = { hides: 'hides it', grants: `grants ${scope}`, withholds: `does not grant ${scope}` };
      return `${whose} rule ${reason.number} (${JSON.stringify(reason.pattern)}) ${effect[reason.effect]}`;
    }
    case 'default-scopes':
      return `${whose} defaultScopes ${reason.allowed ? 'grant' : 'do not grant'} ${reason.scope}`;
    case 'scope-missing':
      return `the agent lacks the scope ${reason.scope}`;
    case 'scope-withheld':
      return `a rule withholds ${reason.scope}`;
    case 'tag':
      return `hideTags holds ${JSON.stringify(reason.tag)}`;
    case 'held':
      return `it is held, as it seems to come from the hidden ${JSON.stringify(reason.from)}`;
    case 'hidden-link':
      return `the hidden ${JSON.stringify(reason.link)} leads to it through a link`;
    case 'token':
      return reason.claims === undefined
        ? reason.fault
        : `a token in the name of ${JSON.stringify(reason.claims)}: ${reason.fault}`;
    case 'rate':
      return `the agent has used up its ${reason.tier} calls for now`;
    case 'link':
      return `it is a link to ${JSON.stringify(reason.target)}, and ${describeReason(reason.because)}`;
    case 'drop-box':
      return `only to add new files, as the agent may not read here; ${describeReason(reason.because)}`;
    default:
      return PLAIN_REASONS[reason.kind];
  }
}
