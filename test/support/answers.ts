import { ownReasoning } from "../../src/design/own-reasoning.js";
import { answerOf } from "../../src/tasks/formats/format.js";
import { formatOf } from "../../src/tasks/formats/formats.js";

export const readAnswer = (reply, question, options = undefined) =>
  answerOf(formatOf({ options }), { reply, question, options });

export const cutReasoning = (reply, question, cutOff, options = undefined, kind = options ? "choice" : "arithmetic") =>
  ownReasoning(formatOf({ answerFormat: kind }), { reply, cutOff }, { question, options });

export const stopPatterns = ({ kind = "arithmetic", ...reply }) =>
  formatOf({ answerFormat: kind }).stop.patterns(reply);
