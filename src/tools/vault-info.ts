import moment from 'moment';
import * as z from 'zod';
import { LIMITS } from '../base/limits';
import { defineTool } from './tool';

export const vaultInfo = defineTool({
  name: 'vault_info',
  description: "The vault's name, today's date, your scopes, the paths that you may read and change, and limits.",
  scopes: ['read:notes'],
  input: z.object({}),
  async run(view) {
    const { agent, scopes, readOnly, ask, allowedPatterns, rateLimits, journal } = view.rights;
    const limits = {
      file_bytes: LIMITS.fileBytes,
      request_bytes: LIMITS.requestBytes,
      batch_operations: LIMITS.batchOperations,
      undo_days: journal.days,
      rates: rateLimits,
    };
    const today = moment(view.now()).locale('en').format('YYYY-MM-DD');
    const { read = ['**'], write = ['**'], delete: remove = ['**'] } = allowedPatterns;
    const allowed = { read, write, delete: remove };
    const rights = { agent, scopes, read_only: readOnly, asks_owner: ask, allowed };
    return { json: { name: view.vaultName, today, ...rights, meaning: await view.meaningState(), limits } };
  },
});
