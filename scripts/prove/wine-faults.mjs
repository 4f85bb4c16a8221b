/** Failures that are Wine's and not ours, each known by its message or, where that is not enough, by its test. */
const FAULTS = [
  { cause: 'Wine makes no symbolic links', message: /ENOTSUP.*symlink/ },
  { cause: 'Wine makes no symbolic links', test: /a link put in between|picked up behind a link/ },
  { cause: 'Wine keeps the name of a deleted file while it is open', test: /restored while/, message: /ENOTEMPTY/ },
];

export function wineFault({ test, message }) {
  return FAULTS.find((fault) => (fault.message?.test(message) ?? true) && (fault.test?.test(test) ?? true))?.cause;
}
