import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
import { api, apiKey, baseURL, model, question, schema, streamed, weather } from "./task.js";

const createProvider = { openai: createOpenAI, anthropic: createAnthropic, google: createGoogleGenerativeAI }[api];

// The Google provider takes a name with a slash in it for a whole path.
const name = api === "google" ? `models/${model}` : model;

const result = await (streamed ? streamText : generateText)({
  model: createProvider({ baseURL, apiKey })(name),
  prompt: question,
  tools: { weather: tool({ inputSchema: jsonSchema(schema), execute: weather }) },
  stopWhen: stepCountIs(2),
  maxRetries: 0,
  providerOptions: {
    // The provider asks for reasoning only from models that it knows by name, unless forced.
    openai: { reasoningEffort: "high", forceReasoning: true },
    anthropic: { thinking: { type: "enabled", budgetTokens: 2048 } },
    google: { thinkingConfig: { includeThoughts: true, thinkingBudget: 2048 } },
  },
  onError({ error }) {
    console.error(error);
    process.exitCode = 1;
  },
});
console.log(await result.text);
