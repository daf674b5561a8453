// What every script does: ask about the weather, run the one tool that the model calls, and print
// the answer. Usage: node SCRIPT plain|streamed [API], with WEIR_URL, WEIR_TOKEN and WEIR_MODEL set.

export const { WEIR_URL: baseURL, WEIR_TOKEN: apiKey, WEIR_MODEL: model } = process.env;
export const streamed = process.argv[2] === "streamed";
export const api = process.argv[3];

export const question = "What is the weather in Köln?";
export const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

export function weather({ city }) {
  return `Sunny in ${city}`;
}
