import type { Page } from "@playwright/test";
import { expect, test } from "./fixtures";

const save = (page: Page) => page.getByRole("button", { name: "Save" }).click();

test("fractions of weights are shown as they are stored, and can be entered", async ({ page, demo }) => {
  const { id } = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "weights" });
  const targets = [
    { provider: "groq", weight: 0.7 },
    { provider: "mistral", weight: 0.0625 },
  ];
  const rule = await demo.api(`/gateways/${id}/rules`, { name: "Split", actions: { load_balance: { targets } } });
  await page.goto(`/settings/gateways/${id}/rules`);
  await page.getByRole("button", { name: "1. Split" }).click();
  await expect(page.getByLabel("Weight").last()).toHaveValue("0.0625");
  await page.getByLabel("Weight").last().fill("0.3");
  await save(page);
  await expect
    .poll(async () => (await demo.api(`/rules/${rule.id}`)).actions.load_balance.targets)
    .toMatchObject([{ weight: 0.7 }, { weight: 0.3 }]);
});

test("a refused number is told its bounds in the unit of its input", async ({ page, demo, refusals }) => {
  const { id } = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "bounds" });
  await page.goto(`/settings/gateways/${id}/limits`);
  await page.getByLabel("Largest request").fill("2000");
  refusals.push(400);
  await save(page);
  await expect(page.getByText("Must be from 0.001 to 1024", { exact: true })).toBeVisible();
});

test("a rule keeps the model that its targets and fallbacks share", async ({ page, demo }) => {
  const { id } = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "shared-model" });
  const single = { provider: "groq", model: "llama", fallbacks: [{ provider: "mistral" }] };
  const rule = await demo.api(`/gateways/${id}/rules`, { name: "Llama", actions: single });
  const actions = async () => (await demo.api(`/rules/${rule.id}`)).actions;
  const panel = page.getByRole("dialog");
  await page.goto(`/settings/gateways/${id}/rules`);
  await page.getByRole("button", { name: "1. Llama" }).click();
  await panel.getByText("Spread over several").click();
  await panel.getByRole("group", { name: "Targets" }).getByLabel("Provider").last().selectOption("openai");
  await save(page);
  await expect(panel).toHaveCount(0);
  expect(await actions()).toMatchObject({ model: "llama", load_balance: {} });

  await page.getByRole("button", { name: "1. Llama" }).click();
  await expect(panel.getByLabel("Model, unless a target names one")).toHaveValue("llama");
  await panel.getByText("One target").click();
  await save(page);
  await expect.poll(actions).toEqual(single);
});

test("a price is saved neither over someone else's change nor as new over a stored one", async ({ page, demo }) => {
  const prices = `/prices?tenant_id=${demo.tenantId}`;
  const price = { provider: "openai", model: "bespoke", input: 1, output: 2 };
  const stored = async () => (await demo.api(`${prices}&q=bespoke`)).items;
  const panel = page.getByRole("dialog");
  const input = panel.getByLabel("Input", { exact: true });
  await demo.api(prices, price, "PUT");
  await page.goto("/settings/prices");
  await page.getByRole("button", { name: "New price" }).click();
  await panel.getByLabel("Provider").selectOption("openai");
  await panel.getByLabel("Model").fill("Bespoke");
  await input.fill("3");
  await save(page);
  await expect(panel).toContainText("has a price of your own already");
  await panel.getByRole("button", { name: "Cancel" }).click();

  await page.getByRole("searchbox").fill("bespoke");
  await page.getByRole("button", { name: /^bespoke/ }).click();
  await demo.api(prices, { ...price, output: 20 }, "PUT");
  await input.fill("3");
  await save(page);
  await expect(panel).toContainText("Someone else has changed it");
  await panel.getByRole("button", { name: "Cancel" }).click();
  await expect(panel).toHaveCount(0);

  await page.getByRole("button", { name: /^bespoke/ }).click();
  await input.fill("3");
  await save(page);
  await expect.poll(stored).toMatchObject([{ input: 3, output: 20 }]);
});

test("a key's setting is not saved over someone else's change to it", async ({ page, demo, provider }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "key-settings" });
  const spec = { provider: "custom", secret: "any", base_url: provider.url };
  const { id } = await demo.api(`/gateways/${gateway.id}/credentials`, spec);
  await page.goto(`/settings/keys/${id}`);
  await page.getByLabel("Actions for").click();
  await page.getByRole("menuitem", { name: "Settings" }).click();
  await demo.api(`/credentials/${id}`, { description: "Theirs" }, "PATCH");
  await page.getByLabel("Description").fill("Mine");
  await save(page);
  await expect(page.getByRole("dialog")).toContainText("Someone else has changed it");

  await page.getByLabel("Description").clear();
  await page.getByLabel("Environment").fill("staging");
  await save(page);
  await expect
    .poll(() => demo.api(`/credentials/${id}`))
    .toMatchObject({ description: "Theirs", environment: "staging" });
});

test("a list takes entries that differ only in case", async ({ page, demo }) => {
  const guardrails = [{ type: "keyword", name: "brands", keywords: ["ACME"], case_sensitive: true }];
  const { id } = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "cases", config: { guardrails } });
  await page.goto(`/settings/gateways/${id}/guardrails`);
  await page.getByRole("button", { name: /^brands/ }).click();
  await page.getByRole("dialog").getByLabel("Keywords").first().fill("Acme");
  await save(page);
  await expect
    .poll(async () => (await demo.api(`/gateways/${id}`)).config.guardrails[0].keywords)
    .toEqual(["ACME", "Acme"]);
});

test("a threshold that is no number does not turn a budget's warnings off", async ({ page, demo }) => {
  const { id } = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "warnings" });
  await page.goto(`/settings/gateways/${id}/limits`);
  await page.getByLabel("Warn at").first().fill("%90");
  await page.getByLabel("Budget", { exact: true }).fill("5");
  await save(page);
  await expect.poll(async () => (await demo.api(`/gateways/${id}`)).config).toEqual({ budget_usd: 5 });
});

test("a rule can cease to keep calls together", async ({ page, demo }) => {
  const { id } = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "sticky" });
  const targets = [{ provider: "groq" }, { provider: "mistral" }];
  const actions = { load_balance: { targets, sticky: { field: "user", ttl: 5 } } };
  const rule = await demo.api(`/gateways/${id}/rules`, { name: "Sticky", actions });
  await page.goto(`/settings/gateways/${id}/rules`);
  await page.getByRole("button", { name: "1. Sticky" }).click();
  await page.getByLabel("Keep together by").first().clear();
  await page.getByLabel("Keep together for").clear();
  await save(page);
  await expect.poll(async () => (await demo.api(`/rules/${rule.id}`)).actions).toEqual({ load_balance: { targets } });
});
