import { activity } from './activity';
import { append } from './append';
import { batch } from './batch';
import { deleteTool } from './delete';
import { edit } from './edit';
import { facets } from './facets';
import { history } from './history';
import { links } from './links';
import { list } from './list';
import { move } from './move';
import { open } from './open';
import { query } from './query';
import { read } from './read';
import { rename } from './rename';
import { replace } from './replace';
import { runCommand } from './run-command';
import { search } from './search';
import { setProperties } from './set-properties';
import { setTask } from './set-task';
import { stat } from './stat';
import { tasks } from './tasks';
import type { Tool } from './tool';
import { undo } from './undo';
import { vaultInfo } from './vault-info';
import { write } from './write';

/** Every tool, in the order in which clients list them. */
export const TOOLS: readonly Tool[] = [
  vaultInfo,
  search,
  read,
  stat,
  list,
  links,
  facets,
  tasks,
  query,
  history,
  write,
  append,
  edit,
  replace,
  setProperties,
  setTask,
  rename,
  move,
  deleteTool,
  undo,
  batch,
  open,
  runCommand,
  activity,
];
