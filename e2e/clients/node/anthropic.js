import Anthropic from "@anthropic-ai/sdk";
import { apiKey, baseURL, model, question, schema, streamed, weather } from "./task.js";

const client = new Anthropic({ baseURL, apiKey, maxRetries: 0 });

function respond(messages) {
  const request = {
    model,
    messages,
    max_tokens: 4096,
    thinking: { type: "enabled", budget_tokens: 2048 },
    tools: [{ name: "weather", input_schema: schema }],
  };
  return streamed ? client.messages.stream(request).finalMessage() : client.messages.create(request);
}

const ask = { role: "user", content: question };
const { content } = await respond([ask]);
const call = content.find((block) => block.type === "tool_use");
const result = { type: "tool_result", tool_use_id: call.id, content: weather(call.input) };
const last = await respond([ask, { role: "assistant", content }, { role: "user", content: [result] }]);
console.log(last.content.map((block) => block.text ?? "").join(""));
