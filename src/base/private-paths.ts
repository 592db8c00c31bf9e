const START = String.raw`(?:(?<![\w:/.~…-])\/(?!v1\/)|(?<=:)\/(?!\/)|(?<=file:\/\/)\/|(?<!\w)[a-z]:[/\\]|(?<![\w\\])\\\\|~\/)`;
/** A folder's name may have a few words, as "Jo Smith" has. */
const FOLDER = String.raw`[^\s/\\'"]+(?: [^\s/\\'":,=]+){0,2}[/\\]+`;
const FOLDERS = new RegExp(String.raw`${START}\\*(?:${FOLDER})+`, "gi");

/** A message in which each absolute path keeps only its last name. Reports are sent round, and paths name people. */
export const withoutFolders = (message: string) => message.replace(FOLDERS, "…/");
