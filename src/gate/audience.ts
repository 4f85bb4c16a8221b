import type { VisibleFiles } from '../index/visible-files';
import type { VisibleIndex } from '../index/visible-index';
import type { Access } from '../policy/access';
import type { CurrentPolicy } from './current-policy';
import type { Dispatcher } from './dispatch';

/** Everybody who could search a vault through this process. What none of them can see is never given to a model. */
export class Audience {
  /** Trusted stdio sees more than any agent, so it counts only in a process that serves it. */
  includesStdio = false;

  constructor(
    private readonly policy: Pick<CurrentPolicy, 'reload'>,
    private readonly dispatcher: Pick<Dispatcher, 'activeAccess'>,
    private readonly files: Pick<VisibleFiles, 'index'>,
  ) {}

  /** The files of each, as a call would find them now. Throws while the settings are damaged. */
  async *indexes(): AsyncGenerator<VisibleIndex> {
    const agents = this.policy.reload().settings.agents.map(({ id }) => id);
    for (const agent of this.includesStdio ? [undefined, ...agents] : agents) {
      const access = this.accessOf(agent);
      if (!access?.holds('read:notes')) continue;
      const index = await this.files.index(access);
      // A hidden folder may have been renamed into view meanwhile.
      if (this.accessOf(agent) === access) yield index;
    }
  }

  /** Undefined for an agent that is paused or not admitted, and while the rules are changing. */
  private accessOf(agent: string | undefined): Access | undefined {
    try {
      return this.dispatcher.activeAccess({ agent });
    } catch {
      return undefined;
    }
  }
}
