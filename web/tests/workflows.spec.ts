import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test as base, expect, inspect, look, signedOut, signIn } from "./fixtures";
import { startWeir, type Weir } from "./weir";

/** These tests kill Weir, so they have one of their own. */
const test = base.extend<{ weir: Weir }>({
  ...signedOut,
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async weir({}, use) {
    const weir = await startWeir();
    await use(weir);
    await weir.stop();
  },
  baseURL: ({ weir }, use) => use(weir.url),
});

/** A model that repeats what it is told, and never answers the first call to translate. */
async function startModel() {
  const asked: string[] = [];
  const server = createServer(async (request, response) => {
    const json = (body: object) => response.setHeader("Content-Type", "application/json").end(JSON.stringify(body));
    if (request.method === "GET") return json({ data: [{ id: "m" }] });
    const prompt = String(JSON.parse(await text(request)).messages.at(-1).content);
    const hangs = prompt.startsWith("Translate") && !asked.includes(prompt);
    if (/^(Draft|Translate)/.test(prompt)) asked.push(prompt);
    const choices = [{ message: { role: "assistant", content: `(${prompt})` }, finish_reason: "stop" }];
    return hangs || json({ choices, usage: { prompt_tokens: 10, completion_tokens: 100 } });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { asked, url, stop: () => server.close().closeAllConnections() };
}

test("a workflow built in the editor is killed in mid-run, and repeats no finished step", async ({ page, weir }) => {
  const model = await startModel();
  const tenant = await weir.api("/tenants", { slug: "firm" });
  const config = { fallback_price: { input: 2, output: 10 } };
  const gateway = await weir.api(`/tenants/${tenant.id}/gateways`, { slug: "main", config });
  const key = await weir.api(`/gateways/${gateway.id}/credentials`, {
    provider: "custom",
    secret: "any",
    base_url: model.url,
  });
  await weir.api(`/tenants/${tenant.id}/users`, { email: "ada@firm.example" });
  await page.goto("/workflows");
  await signIn(page, weir, "ada@firm.example");
  await expect.poll(async () => (await weir.api(`/credentials/${key.id}`)).state).toBe("verified");

  await inspect(page, "workflows-none");
  await page.getByRole("button", { name: "New workflow" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("Letter");
  await expect(page.getByRole("dialog").getByLabel("Gateway")).toHaveValue(gateway.id);
  await page.getByRole("button", { name: "Create" }).click();

  const details = page.getByRole("region", { name: "Details" });
  const add = async (place: string, kind: string) => {
    await page.getByRole("button", { name: place }).first().press("Enter");
    await page.getByRole("menuitem", { name: kind }).press("Enter");
    await expect(details.getByRole("heading", { name: kind })).toBeVisible();
  };
  await details.getByRole("button", { name: "Add an input" }).click();
  await details.getByLabel("Name").fill("topic");
  await add("Add a first step", "Prompt");
  await details.getByLabel("Model").selectOption("custom/m");
  await details.getByLabel("Message").fill("Draft ");
  await details.getByRole("button", { name: "Insert a value" }).last().click();
  await page.getByRole("menuitem", { name: "inputs.topic" }).click();
  await add("Add a step after prompt_1", "Prompt");
  await details.getByLabel("Message").fill("Translate {{steps.prompt_1}}");
  await add("Add a step after prompt_2", "Condition");
  await details.getByRole("textbox", { name: "Value" }).fill("{{steps.prompt_2}}");
  await add("Add a step after condition_1", "Approval");
  await expect(page.getByRole("button", { name: /^approval_1/ })).toBeInViewport({ ratio: 0.99 });
  await details.getByLabel("What to approve").fill("Send {{steps.prompt_2}}?");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Unsaved changes")).toBeHidden();
  await inspect(page, "workflow-editor");

  await page.getByRole("button", { name: "Run", exact: true }).click();
  const topic = { name: "topic.txt", mimeType: "text/plain", buffer: Buffer.from("a reminder\r\n") };
  await page.getByRole("dialog").locator("input[type=file]").setInputFiles(topic);
  await expect(page.getByRole("dialog").getByLabel("topic")).toHaveValue("a reminder");
  await page.getByRole("dialog").getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("group", { name: "prompt_1" })).toContainText("Done");
  await expect.poll(() => model.asked.length).toBe(2);

  const run = page.url();
  await page.goto("about:blank"); // the browser would log each call that finds no server
  await weir.crash();
  await page.goto("/workflows/approvals");
  await expect(page.getByText("Send (Translate (Draft a reminder))?")).toBeVisible();
  await look(page, "approvals");
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("Nothing waits for you")).toBeVisible();

  await page.goto(run);
  await expect(page.getByRole("heading", { name: "Result" })).toBeVisible();
  const repeated = page.getByRole("group", { name: "prompt_2" });
  await repeated.getByText("2 attempts").click();
  await expect(repeated).toContainText("(Translate (Draft a reminder))");
  expect(model.asked).toEqual(["Draft a reminder", "Translate (Draft a reminder)", "Translate (Draft a reminder)"]);
  await inspect(page, "workflow-run");
  await page.getByRole("link", { name: "Letter" }).click();
  await look(page, "workflow-runs");

  await test.step("an earlier version is drawn as it was, and cannot be edited", async () => {
    await page.getByRole("link", { name: "Versions" }).click();
    await page.getByText("Version 2").click();
    const version = page.getByRole("dialog", { name: "Version 2" });
    await version.getByRole("button", { name: /^prompt_2/ }).click();
    await expect(version.getByLabel("Model")).toBeDisabled();
    await inspect(page, "workflow-version");
  });

  await test.step("a template becomes a workflow with a schedule", async () => {
    await page.goto("/workflows");
    await page.getByRole("button", { name: "Meeting follow-up" }).click();
    await page.getByRole("dialog").getByLabel("Model").selectOption("custom/m");
    await page.getByRole("button", { name: "Create" }).click();
    await page.getByRole("link", { name: "Schedule and API" }).click();
    await page.getByRole("button", { name: "Add", exact: true }).click();
    await page.getByLabel("Notes or transcript").fill("None");
    await page.getByLabel("Date of the meeting").fill("2027-01-04");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("Next run")).toBeVisible();
    for (const [tab, shows] of Object.entries({ Runs: "not run it yet", Versions: "Version 1", Settings: "Secrets" })) {
      await page.getByRole("navigation", { name: "Meeting follow-up" }).getByRole("link", { name: tab }).click();
      await expect(page.getByText(shows)).toBeVisible();
    }
  });
  model.stop();

  await test.step("the app can be installed, and has cached nothing", async () => {
    const browser = await page.context().newCDPSession(page);
    const { installabilityErrors } = await browser.send("Page.getInstallabilityErrors");
    expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
    expect(await page.evaluate(() => navigator.serviceWorker.ready.then(() => caches.keys()))).toEqual([]);
  });
});
