import { describeReason, type AclOwner, type Reason } from '../../base/reason';
import { SCOPE_DESCRIPTIONS } from '../../owner/api';
import { quoted } from './words';

const whom = (whose: AclOwner): string => (whose === 'agent' ? 'this agent' : 'all agents');
const right = (scope: string): string => quoted(SCOPE_DESCRIPTIONS[scope] ?? scope);
const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

const CLOSED = { read: 'hidden from', write: 'closed to writing for', delete: 'closed to deleting for' };
const RULE_EFFECTS = { hides: 'hides it', grants: 'allows it', withholds: 'does not allow it' };

/** What a pattern stands for, at the start of a sentence. */
function covered(pattern: string): string {
  if (pattern === '**') return 'The whole vault';
  return /[*?]|\{.*,.*\}/.test(pattern) ? `All that matches ${quoted(pattern)}` : quoted(pattern);
}

/** A reason in the words of the settings tab. A log entry that holds only a sentence is shown as it is. */
export function plainReason(reason: Reason | string): string {
  if (typeof reason === 'string') return sentence(reason);
  switch (reason.kind) {
    case 'list-entry':
      return `${covered(reason.pattern)} is ${reason.allowed ? 'open to' : CLOSED[reason.list]} ${whom(reason.whose)}.`;
    case 'not-listed':
    case 'list-omitted':
      return `It is outside the folders where ${reason.whose === 'agent' ? 'this agent' : 'agents'} may ${reason.list}.`;
    case 'rule':
      return `Advanced rule ${reason.number} for ${whom(reason.whose)}, ${quoted(reason.pattern)}, ${RULE_EFFECTS[reason.effect]}.`;
    case 'default-scopes':
      return `The advanced defaults for ${whom(reason.whose)} ${reason.allowed ? '' : 'do not '}allow it.`;
    case 'scope-missing':
      return `This agent’s access does not include ${right(reason.scope)}.`;
    case 'scope-withheld':
      return `An advanced rule takes away ${right(reason.scope)} here.`;
    case 'tag':
      return `Notes with the tag #${reason.tag} are hidden.`;
    case 'tags-unknown':
      return 'It cannot be checked for hidden tags, so it is hidden.';
    case 'held':
      return `It seems to come from the hidden ${quoted(reason.from)}, so it is held until you answer.`;
    case 'hidden-link':
      return `The hidden ${quoted(reason.link)} leads to it through a link.`;
    case 'link':
      return `It is a link to another file. ${plainReason(reason.because)}`;
    case 'drop-box':
      return `Only to add new files. ${plainReason(reason.because)}`;
    default:
      return sentence(describeReason(reason));
  }
}
