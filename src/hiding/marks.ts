/** What sync services, git and editors put into the name of a copy. Nobody gives a new note such a name. */
const SURE_MARKS = [
  // Syncthing; ownCloud and its forks.
  /[._](sync-)?conflict-\d{8}-\d{6}(-\w{7})?/i,
  // Dropbox, Obsidian Sync, Nextcloud, Seafile, pCloud, Google Drive and their like.
  /\s*[([][^()[\]]*(conflict|konflikt|conflit|конфликт|冲突|衝突|競合|충돌)[^()[\]]*[)\]]/i,
  // rclone's bisync; Synology Drive; git mergetool.
  /\.conflict\d*(?=\.|$)|_[^_.]+_\w{3}-\d\d-\d{6}-\d{4}_\w*Conflict(_\d+)?|_(BACKUP|BASE|LOCAL|REMOTE)_\d+/i,
  // Anything after the extension, such as `.bak`, `.orig`, `~` or `~HEAD`.
  /(?<=\.[a-z][a-z\d]{0,9})[.~_-].*$/i,
  /~$|[._-](bak|backup|orig)(?=\.[^.]+$|$)/i,
  // Emacs; Office.
  /^#|#$|^~\$/g,
];

/** What iCloud, OneDrive and file managers put there. People name their own notes so, too. */
const LIKELY_MARKS = [
  / \d{1,2}(?=\.[^.]+$|$)/,
  / ?\((\d{1,2}|copy|another copy|backup|old)\)(?=\.[^.]+$|$)/i,
  /( - | |_|-|\.)(copy|kopie|copie|copia|old)( ?\(?\d+\)?)?(?=\.[^.]+$|$)| backup(?=\.[^.]+$|$)/i,
  /( - | |の| の)(副本|複製|拷贝|コピー|복사본|копия)( ?\(?\d+\)?)?(?=\.[^.]+$|$)/,
  /[ _-]conflict(ed)?(?=\.[^.]+$|$)/i,
  /^copy of /i,
  // OneDrive adds the computer's name, which may start with its owner's.
  /-[^-.]+-(MacBook|iMac|Mac[ -]mini)[^.]*(?=\.[^.]+$|$)/,
  /-((DESKTOP|LAPTOP|PC|WIN)-[A-Z\d]+|[^-.]*(MacBook|iMac|Mac mini)[^.]*)(-\d+)?(?=\.[^.]+$|$)/,
];

/** The names that this one may be a marked copy of. */
export function unmarkedNames(name: string, sureOnly: boolean): string[] {
  const names = new Set([name]);
  for (const mark of sureOnly ? SURE_MARKS : [...SURE_MARKS, ...LIKELY_MARKS]) {
    for (const known of [...names]) names.add(known.replace(mark, ''));
  }
  // With several extensions, any of them may have been the last.
  for (let dot = name.lastIndexOf('.'); dot > name.indexOf('.'); dot = name.lastIndexOf('.', dot - 1)) {
    names.add(name.slice(0, dot));
  }
  // Some editors put their mark in place of the extension.
  names.add(name.replace(/(?<=.)\.(bak|backup|old|orig|tmp)$/i, '.md'));
  return [...names].filter((other) => other !== name && other !== '');
}
