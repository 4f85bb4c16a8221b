import * as z from 'zod';
import { messageOf } from '../base/errors';
import { isLoopbackUrl } from '../base/loopback';
import { foldCase } from '../base/paths';
import { isDeny, parseEntry } from './pattern';
import { isScope, TIERS } from './scopes';

/** The caller on trusted stdio. */
export const STDIO_AGENT = 'stdio';
/** The vault's owner, in the journal and the audit log. */
export const OWNER = '@owner';
/** Callers with no token, when `auth.required` is false. */
export const ANONYMOUS_AGENT = 'anonymous';

const scopes = z.array(
  z.string().refine(isScope, `a scope is "*" or family:resource, and the families are ${TIERS.join(', ')}`),
);

const entry = z.string().superRefine((text, context) => {
  try {
    parseEntry(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
});

const rule = z.strictObject({
  glob: entry.refine(
    (glob) => !isDeny(glob),
    'a rule cannot be negated: one with no scopes hides, and "/!Name" matches a name that starts with "!"',
  ),
  scopes,
});

const acl = z.strictObject({
  readOnly: z.boolean().optional(),
  readPaths: z.array(entry).optional(),
  writePaths: z.array(entry).optional(),
  deletePaths: z.array(entry).optional(),
  strictReadDefault: z.boolean().optional(),
  rules: z.array(rule).optional(),
  defaultScopes: scopes.optional(),
  hideTags: z
    .array(
      z
        .string()
        .regex(/^#?[^\s#*,/]+(\/[^\s#*,/]+)*\/?$/, 'give one tag, such as "private", with no space or wildcard'),
    )
    .optional(),
});

const agent = z.strictObject({
  id: z
    .string()
    .regex(
      /^(?!\s)[^\p{Cc}\p{Cs}]{1,100}(?<!\s)$/u,
      'an id is 1 to 100 characters on one line, with no space at either end',
    )
    .refine((id) => id !== STDIO_AGENT && id !== OWNER, `the ids "${STDIO_AGENT}" and "${OWNER}" are reserved`),
  name: z.string().optional(),
  scopes: scopes.default(() => ['read:notes']),
  acl: acl.optional(),
  ask: z.array(z.enum(TIERS)).default(() => []),
});

const vault = z.strictObject({
  id: z
    .string()
    .regex(
      /^(?![. ])[\p{L}\p{M}\p{N}_. -]{1,64}(?<![. ])$/u,
      'an id is 1 to 64 letters, digits, "-" and "_", with dots and spaces inside only',
    ),
  path: z.string().min(1),
  acl: acl.optional(),
});

const meaning = z.strictObject({
  /** `default` or a folder; with `url`, the model's name there. */
  model: z.string('give "default", a folder, or the name of a model at "url"').min(1),
  url: z
    .string()
    .refine(isLoopbackUrl, 'notes stay on this computer: give an address like http://127.0.0.1:11434/v1')
    .optional(),
  /** Some models expect to be told which kind of text they are given. */
  queryPrefix: z.string().optional(),
  passagePrefix: z.string().optional(),
  /** False keeps the rest for later. */
  enabled: z.boolean().optional(),
});

function distinctIds(spell: (id: string) => string) {
  return (items: { id: string }[], context: z.RefinementCtx) => {
    const seen = new Set<string>();
    items.forEach(({ id }, index) => {
      if (seen.has(spell(id))) {
        context.addIssue({
          code: 'custom',
          path: [index, 'id'],
          message: `the id ${JSON.stringify(id)} is used twice`,
        });
      }
      seen.add(spell(id));
    });
  };
}

function tier(perMinute: number, burst: number) {
  return z
    .strictObject({ perMinute: z.number().positive().default(perMinute), burst: z.int().min(1).default(burst) })
    .prefault({});
}

/** One schema for the plugin's `data.json` and the command line's config file. */
export const settingsSchema = z.strictObject({
  version: z.literal(1, 'this release reads version 1 only; update Vault Gate').optional(),
  /** Omitted until the plugin has picked one. 0 picks a free port at each start. */
  port: z.int().min(0).max(65_535).optional(),
  /** Names the plugin's state folder. */
  vaultId: z.string().min(1).optional(),
  stateDir: z.string().min(1).optional(),
  auth: z.strictObject({ required: z.boolean().default(true) }).prefault({}),
  acl: acl.prefault({}),
  rateLimits: z
    .strictObject({
      read: tier(600, 100),
      write: tier(60, 20),
      delete: tier(60, 20),
      bulk: tier(10, 3),
      execute: tier(5, 1),
      admin: tier(5, 1),
    })
    .prefault({}),
  agents: z
    .array(agent)
    .superRefine(distinctIds((id) => id.normalize('NFC')))
    .default(() => []),
  vaults: z
    .array(vault)
    .superRefine(distinctIds(foldCase))
    .default(() => []),
  commands: z.array(z.string().min(1)).default(() => []),
  promptsFolder: z.string().optional(),
  meaning: meaning.optional(),
  journal: z
    .strictObject({ days: z.number().positive().default(30), maxMegabytes: z.number().positive().default(1024) })
    .prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
/** Settings as they are written, before defaults are filled in. */
export type SettingsInput = z.input<typeof settingsSchema>;
export type MeaningSettings = z.output<typeof meaning>;
export type Acl = z.output<typeof acl>;
export type AgentSettings = z.output<typeof agent>;
