import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { test as base, signedOut, signIn } from "./fixtures";
import type { Weir } from "./weir";

type Reply = (prompt: string) => Iterable<string> | AsyncIterable<string>;

/** An OpenAI-compatible model that says what a test tells it to, and remembers all that it was sent. */
async function startModel() {
  const model = { seen: [] as string[], reply: (() => ["Noted."]) as Reply, url: "", stop: () => {} };
  const server = createServer(async (request, response) => {
    const json = (body: object) => response.setHeader("Content-Type", "application/json").end(JSON.stringify(body));
    if (request.method === "GET") return json({ data: [{ id: "m" }, { id: "n" }] });
    const body = await text(request);
    model.seen.push(body);
    const { stream, messages } = JSON.parse(body);
    const usage = { prompt_tokens: 1000, completion_tokens: 100 };
    if (!stream)
      return json({ choices: [{ message: { role: "assistant", content: "A title" }, finish_reason: "stop" }], usage });
    const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.setHeader("Content-Type", "text/event-stream");
    for await (const content of model.reply(messages.at(-1).content)) {
      if (response.destroyed) break;
      send({ choices: [{ index: 0, delta: { content } }] });
    }
    send({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage });
    return response.end("data: [DONE]\n\n");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  model.stop = () => server.close().closeAllConnections();
  return model;
}

let teams = 0;

/** Signs the page in as a member of a department with a budget, in a tenant of its own with one gateway and this key. */
export async function joinTeam(page: Page, demo: Weir, credential: object) {
  const slug = `firm-${++teams}`;
  const email = `ada@${slug}.example`;
  const tenant = await demo.api("/tenants", { slug, name: "Kanzlei" });
  const config = { fallback_price: { input: 2, output: 10 } };
  const gateway = await demo.api(`/tenants/${tenant.id}/gateways`, { slug: "main", config });
  const key = await demo.api(`/gateways/${gateway.id}/credentials`, credential);
  const group = await demo.api(`/tenants/${tenant.id}/groups`, { name: "Legal", budget_usd: 500 });
  await demo.api(`/tenants/${tenant.id}/users`, { email, groups: [group.id] });
  await page.goto("/chat");
  await signIn(page, demo, email);
  await base.expect.poll(async () => (await demo.api(`/credentials/${key.id}`)).state).toBe("verified");
  return { email, gatewayId: gateway.id as string, groupId: group.id as string, tenantId: tenant.id as string };
}

type Team = Awaited<ReturnType<typeof joinTeam>> & { model: Awaited<ReturnType<typeof startModel>> };

/** The page has joined a team whose key leads to the model. */
export const test = base.extend<{ team: Team }>({
  ...signedOut,
  async team({ demo, page }, use) {
    const model = await startModel();
    await use({ model, ...(await joinTeam(page, demo, { provider: "custom", secret: "any", base_url: model.url })) });
    model.stop();
  },
});

/** Sends a message from the composer, and returns the last answer. */
export async function say(page: Page, message: string) {
  await page.getByRole("textbox", { name: "Message" }).fill(message);
  await page.getByRole("button", { name: "Send" }).click();
  return page.getByRole("article", { name: "Answer" }).last();
}
