// npm runs this before it packs docot or installs it from git, and passes down flags that are not meant for the build.
for (const name of Object.keys(process.env)) {
  if (/^npm_config_(global|location|dry_run|json|omit|allow_scripts)$/i.test(name)) delete process.env[name];
}
await import("./build.mjs");
