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
