import * as z from 'zod';
import { textOf } from '../base/bytes';
import { invalidArgument, messageOf } from '../base/errors';
import { findInSteps, mapInSteps, type Steps } from '../base/pace';
import { canvasJson } from './canvas';

const SHOWN_FAULTS = 3;

// JSON Canvas 1.0. Other keys are allowed, as plugins add their own.
const optionalText = z.string().optional();
const box = z.object({ id: z.string(), x: z.number(), y: z.number(), width: z.number(), height: z.number() });
const side = z.enum(['top', 'right', 'bottom', 'left']).optional();
const tip = z.enum(['none', 'arrow']).optional();
const validNode = z.discriminatedUnion('type', [
  box.extend({ type: z.literal('text'), text: z.string() }),
  box.extend({ type: z.literal('file'), file: z.string(), subpath: optionalText }),
  box.extend({ type: z.literal('link'), url: z.string() }),
  box.extend({ type: z.literal('group'), label: optionalText, background: optionalText }),
]);
const validEdge = z.object({
  ...{ id: z.string(), fromNode: z.string(), toNode: z.string(), label: optionalText },
  ...{ fromSide: side, toSide: side, fromEnd: tip, toEnd: tip },
});
const anyObject = z.looseObject({});
const anyList = z.array(z.unknown()).default([]);

type Card = z.output<typeof validNode>;
type Edge = z.output<typeof validEdge>;

/** As the file has it, with any other keys. */
export type Canvas = { nodes?: Card[]; edges?: Edge[] };

const passed = new WeakSet<Buffer>();

/** `checkCanvas`, with nothing to do for bytes that have passed it. */
export function* checkCanvasFile(bytes: Buffer): Steps {
  if (!passed.has(bytes)) yield* checkCanvas(textOf(bytes) ?? '\0');
  passed.add(bytes);
}

/** Gives the canvas, or throws a `GateError` that says why it is not a valid one. */
export function* checkCanvas(json: string): Steps<Canvas> {
  let value: unknown;
  yield;
  try {
    value = canvasJson(json);
  } catch (error) {
    throw refusal(messageOf(error));
  }
  yield;
  const faults = yield* faultsOf(value);
  if (faults.length > 0) throw refusal(faults.slice(0, SHOWN_FAULTS).join('; '));
  const { nodes = [], edges = [] } = value as Canvas;
  const nodeIds = yield* uniqueIds('nodes', nodes);
  yield* uniqueIds('edges', edges);
  const looseEnd = ({ fromNode, toNode }: Edge) => [fromNode, toNode].find((node) => !nodeIds.has(node));
  const loose = yield* findInSteps(edges, (edge) => looseEnd(edge) !== undefined);
  if (!loose) return value as Canvas;
  throw refusal(`edge ${JSON.stringify(loose.id)} joins ${JSON.stringify(looseEnd(loose))}, which is no node`);
}

function* faultsOf(value: unknown): Steps<string[]> {
  const faults: string[] = [];
  const check = <Valid>(schema: z.ZodType<Valid>, part: unknown, ...place: PropertyKey[]): Valid | undefined => {
    const { data, error } = schema.safeParse(part);
    for (const { path, message } of error?.issues ?? [])
      faults.push(`${[...place, ...path].join('.') || 'the top level'}: ${message}`);
    return data;
  };
  const canvas = check(anyObject, value);
  for (const [kind, schema] of Object.entries<z.ZodType>({ nodes: validNode, edges: validEdge })) {
    const items = check(anyList, canvas?.[kind], kind) ?? [];
    yield* mapInSteps(items, (item, at) => faults.length < SHOWN_FAULTS && void check(schema, item, kind, at));
  }
  return faults;
}

function* uniqueIds(kind: string, items: readonly { id: string }[]): Steps<Set<string>> {
  const ids = new Set<string>();
  const twin = yield* findInSteps(items, ({ id }) => ids.size === ids.add(id).size);
  if (twin) throw refusal(`two ${kind} have the id ${JSON.stringify(twin.id)}`);
  return ids;
}

function refusal(fault: string): Error {
  return invalidArgument(`This is not a valid canvas: ${fault}.`);
}
