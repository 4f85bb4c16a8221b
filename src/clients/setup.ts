export interface ClientSetup {
  id: string;
  name: string;
  /** One or two sentences. */
  steps: string;
  /** What to copy. */
  text: string;
  /** Opens the client and offers to add the server. */
  link?: string;
  /** The client installs the file that `desktopBundle` makes. */
  bundle?: true;
}

const KEY_LENGTH = 30;

/**
 * The name under which a client lists the server. Clients put it in tool names, so it is short and plain. Where that
 * loses part of the name, the port keeps two vaults apart.
 */
export function clientKey(url: string, serverName: string): string {
  const letters = serverName.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = letters.match(/[a-z\d]+/g)?.join('-') ?? 'vault';
  if (words.length <= KEY_LENGTH && /^[ -~]*$/.test(letters)) return words;
  return `${words.slice(0, KEY_LENGTH - 6).replace(/-$/, '')}-${new URL(url).port || 80}`;
}

/** Double quotes mean the same in sh, PowerShell and cmd, as long as they hold only what real URLs and tokens do. */
function quoted(word: string): string {
  return /^[\w .:/?=%~+-]*$/.test(word) ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

const pretty = (value: object) => JSON.stringify(value, null, 2);

function base64Parameter(value: object): string {
  return encodeURIComponent(btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(value)))));
}

/** Puts first the set-up of a client that has given one of these names for itself. */
export function setupsFor(apps: readonly string[], setups: ClientSetup[]): ClientSetup[] {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
  const matches = ({ name }: ClientSetup): boolean => apps.some((app) => letters(app).startsWith(letters(name)));
  return [...setups.filter(matches), ...setups.filter((setup) => !matches(setup))];
}

/** Ready-made set-ups for the MCP endpoint at `url`. With `again`, they take the place of earlier ones. */
export function clientSetups(url: string, token: string, serverName: string, again = false): ClientSetup[] {
  const key = clientKey(url, serverName);
  const bearer = `Bearer ${token}`;
  const header = quoted(`Authorization: ${bearer}`);
  const server = { url, headers: { Authorization: bearer } };
  const mcpJson = pretty({ mcpServers: { [key]: server } });
  return [
    {
      id: 'claude-code',
      name: 'Claude Code',
      steps: 'Run this in a terminal.',
      // Claude Code refuses to add a name that it has.
      text: `${again ? `claude mcp remove --scope user ${key}\n` : ''}claude mcp add --transport http --scope user ${key} ${quoted(url)} --header ${header}`,
    },
    {
      id: 'claude-desktop',
      name: 'Claude Desktop',
      steps: 'Save the extension and open it with Claude Desktop. Paste this token when Claude asks for it.',
      text: token,
      bundle: true,
    },
    {
      id: 'cursor',
      name: 'Cursor',
      steps: 'Open the link, or merge this into ~/.cursor/mcp.json.',
      text: mcpJson,
      link: `cursor://anysphere.cursor-deeplink/mcp/install?name=${key}&config=${base64Parameter(server)}`,
    },
    {
      id: 'vscode',
      name: 'VS Code',
      steps: 'Open the link, or merge this into ~/.copilot/mcp-config.json.',
      text: pretty({ mcpServers: { [key]: { type: 'http', ...server } } }),
      link: `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name: key, type: 'http', ...server }))}`,
    },
    {
      id: 'codex',
      name: 'Codex',
      steps: again
        ? 'In ~/.codex/config.toml, put this in place of the section of the same name.'
        : 'Add this to the end of ~/.codex/config.toml.',
      text: `[mcp_servers.${key}]\nurl = ${JSON.stringify(url)}\nhttp_headers = { Authorization = ${JSON.stringify(bearer)} }`,
    },
    {
      id: 'gemini',
      name: 'Gemini CLI',
      steps: 'Run this in a terminal. Gemini uses servers only in folders that you have told it to trust.',
      text: `gemini mcp add -s user -t http ${key} ${quoted(url)} -H ${header}`,
    },
    {
      id: 'opencode',
      name: 'opencode',
      steps: 'Merge this into ~/.config/opencode/opencode.json.',
      text: pretty({ mcp: { [key]: { type: 'remote', ...server, oauth: false } } }),
    },
    {
      id: 'lm-studio',
      name: 'LM Studio',
      steps: "Open the link, or merge this into LM Studio's mcp.json.",
      text: mcpJson,
      link: `lmstudio://add_mcp?name=${key}&config=${base64Parameter(server)}`,
    },
    {
      id: 'zed',
      name: 'Zed',
      steps: "Merge this into Zed's settings file.",
      text: pretty({ context_servers: { [key]: server } }),
    },
    {
      id: 'curl',
      name: 'curl',
      steps: 'Run this in a terminal to list what the agent sees at the top of the vault.',
      text: `curl -H ${header} ${quoted(`${url.replace(/\/mcp\/?$/, '')}/afi/list?path=/`)}`,
    },
  ];
}
