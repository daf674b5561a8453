import OpenAI from "openai";
import { api, apiKey, baseURL, model, question, schema, streamed, weather } from "./task.js";

const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });

function chat() {
  const runner = client.chat.completions.runTools({
    model,
    stream: streamed,
    reasoning_effort: "high",
    messages: [{ role: "user", content: question }],
    tools: [
      { type: "function", function: { name: "weather", parameters: schema, parse: JSON.parse, function: weather } },
    ],
  });
  return runner.finalContent();
}

function respond(input) {
  const request = {
    model,
    input,
    store: false,
    reasoning: { effort: "high" },
    include: ["reasoning.encrypted_content"],
    tools: [{ type: "function", name: "weather", parameters: schema, strict: false }],
  };
  return streamed ? client.responses.stream(request).finalResponse() : client.responses.create(request);
}

async function responses() {
  const ask = { role: "user", content: question };
  const { output } = await respond([ask]);
  const call = output.find((item) => item.type === "function_call");
  const result = { type: "function_call_output", call_id: call.call_id, output: weather(JSON.parse(call.arguments)) };
  return (await respond([ask, ...output, result])).output_text;
}

console.log(await { chat, responses }[api]());
