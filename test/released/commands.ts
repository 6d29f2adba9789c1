/** The flags of each command. `help` gives what `narrowcast ARGS --help` prints. */
export async function readFlags(help) {
  const commands = (await help([]))
    .split("Commands:")[1]
    .split("\n\n")[0]
    .match(/(?<=^ {2})(?!help)[a-z]+/gm);
  const flags = {};
  for (const command of commands) {
    flags[command] = (await help([command])).match(/(?<=^ {2}(-\w, )?)--?[\w-]+/gm).join(" ");
  }
  return flags;
}
