// The VS Code extension: it starts `rulekit lsp` for rules files.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = (context) => {
  const command = workspace.getConfiguration("rulekit").get("path");
  const fileEvents = workspace.createFileSystemWatcher("**/*.rules");
  context.subscriptions.push(fileEvents);
  client = new LanguageClient(
    "rulekit",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ language: "rulekit", scheme })),
      synchronize: { fileEvents },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
