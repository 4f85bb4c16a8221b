import type { VisibleFiles } from '../index/visible-files';
import type { VisibleIndex } from '../index/visible-index';
import type { CurrentPolicy } from './current-policy';

/** Everybody who could search a vault through this process. What none of them can see is never given to a model. */
export class Audience {
  /** Trusted stdio sees more than any agent, so it counts only in a process that serves it. */
  includesStdio = false;

  constructor(
    private readonly policy: Pick<CurrentPolicy, 'reload'>,
    private readonly files: Pick<VisibleFiles, 'index'>,
  ) {}

  /** The files of each, as a call would find them now. Throws while the settings are damaged. */
  async *indexes(): AsyncGenerator<VisibleIndex> {
    const agents = this.policy.reload().settings.agents.map(({ id }) => id);
    for (const agent of this.includesStdio ? [undefined, ...agents] : agents) {
      const access = this.policy.reload().access(agent);
      if (!access?.holds('read:notes')) continue;
      const index = await this.files.index(access);
      // The rules may have changed meanwhile.
      if (this.policy.reload().access(agent) === access) yield index;
    }
  }
}
