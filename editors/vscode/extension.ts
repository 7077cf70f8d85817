import { type ExtensionContext, languages, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

// Files go by name, since their language depends on which other extensions are installed.
const pattern = "**/*.{tf,tofu,tfvars,hcl,tf.json,tofu.json,tfvars.json}";
const selector = [{ scheme: "file", pattern }];

let client: LanguageClient | undefined;

export function activate(context: ExtensionContext): void {
  const startIfNeeded = () => {
    if (client === undefined && workspace.textDocuments.some((text) => languages.match(selector, text) > 0)) {
      start(context);
    }
  };
  context.subscriptions.push(workspace.onDidOpenTextDocument(startIfNeeded));
  startIfNeeded();
}

function start(context: ExtensionContext): void {
  const command = workspace.getConfiguration("tfignore").get("path", "tfignore");
  // A commit changes what counts as an edit.
  const fileEvents = [pattern, "**/.git/logs/HEAD"].map((glob) => workspace.createFileSystemWatcher(glob));
  context.subscriptions.push(...fileEvents);
  client = new LanguageClient(
    "tfignore",
    { command, args: ["lsp"] },
    { documentSelector: selector, synchronize: { fileEvents } },
  );
  client.start().catch(() => {
    void window.showErrorMessage(`Cannot run "${command} lsp". Install tfignore 0.3.0 or newer, or set tfignore.path.`);
  });
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
