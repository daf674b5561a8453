import { GoogleGenAI } from "@google/genai";
import { apiKey, baseURL, model, question, schema, streamed, weather } from "./task.js";

const chat = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: baseURL } }).chats.create({
  model,
  config: {
    thinkingConfig: { includeThoughts: true, thinkingBudget: 2048 },
    tools: [{ functionDeclarations: [{ name: "weather", parametersJsonSchema: schema }] }],
  },
});

async function send(message) {
  const chunks = streamed ? await chat.sendMessageStream({ message }) : [await chat.sendMessage({ message })];
  const parts = [];
  for await (const chunk of chunks) {
    parts.push(...chunk.candidates[0].content.parts);
  }
  return parts;
}

const { id, name, args } = (await send(question)).find((part) => part.functionCall).functionCall;
const parts = await send({ functionResponse: { id, name, response: { output: weather(args) } } });
console.log(parts.map((part) => (part.thought ? "" : part.text)).join(""));
