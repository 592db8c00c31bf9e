import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../src/base/installation.js";

test("the lock file has node-llama-cpp's binary for every platform, each with its hash", () => {
  const { packages } = JSON.parse(readFileSync(packageFile("package-lock.json"), "utf8"));
  const platforms = Object.keys(packages["node_modules/node-llama-cpp"].optionalDependencies);
  expect(platforms).toContain("@node-llama-cpp/mac-arm64-metal");
  expect(platforms.filter((name) => !packages[`node_modules/${name}`]?.integrity)).toEqual([]);
});
