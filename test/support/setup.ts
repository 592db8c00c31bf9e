import fc from "fast-check";

fc.configureGlobal({ seed: 20240225, numRuns: 100 });
