import moment from 'moment';
import { joinPath, normalizePath } from '../base/paths';
import { textSetting } from '../changes/conventions';
import { PERIOD_NAMES, periodSettings, type Period } from '../changes/periodic-notes';
import { templateFolders } from '../changes/templates';
import type { VaultConfig } from '../disk/config';
import type { Reader } from '../index/visible-index';
import type { Access } from '../policy/access';

/** Where the owner's settings put things. The root is `/`, and `./` is the folder of the note that embeds a file. */
export type Places = Partial<Record<Period, { folder: string; format: string }>> & {
  templates?: string[];
  attachments?: string;
};

/** Leaves out each place in which the caller may not read, as its name may be a secret. */
export function placesOf(config: VaultConfig, access: Access, index: Reader, now: number): Places {
  const mayRead = (folder: string, name: string): boolean =>
    access.allows('read', normalizePath(joinPath(folder, name)));
  const places: Places = {};
  for (const period of PERIOD_NAMES) {
    const { folder, format, isByPlugin } = periodSettings(config, period);
    if ((isByPlugin || period === 'daily') && mayRead(folder, `${moment(now).format(format)}.md`))
      places[period] = { folder: folder || '/', format };
  }
  const templates = templateFolders(config).filter((folder) => index.files(folder).length > 0);
  if (templates.length > 0) places.templates = templates;
  const attachments = textSetting(config.settings('app.json').attachmentFolderPath) ?? '/';
  if (mayRead(attachments, 'image.png')) places.attachments = attachments;
  return places;
}
