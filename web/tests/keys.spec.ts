import type { Page } from "@playwright/test";
import { expect, inspect, look, test } from "./fixtures";

const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const layer = (page: Page, name: string) =>
  page.getByRole("list", { name: "Verification" }).getByRole("listitem").filter({ hasText: name });

test("a good key passes the four layers, with consent, and shows its evidence", async ({ page, demo, refusals }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "good-key" });
  await page.goto(`/settings/keys/new?gateway_id=${gateway.id}`);
  await look(page, "wizard-provider");
  await click(page, "OpenAI");
  await expect(page.getByLabel("API key")).toHaveCount(0);

  refusals.push(400);
  await page.getByLabel("Base URL").fill("nowhere");
  await click(page, "Continue");
  await expect(page.getByLabel("Base URL")).toHaveAttribute("aria-invalid", "true");
  await inspect(page, "wizard-binding");
  await click(page, "Use the simulator");
  await click(page, "Continue");
  await click(page, "Working");
  await inspect(page, "wizard-secret");
  await click(page, "Continue");

  await expect(page.getByLabel("Allow billable probes")).not.toBeChecked();
  await expect(page.getByText(/3 probes, which cost at most \$0\.0/)).toBeVisible();
  await page.getByLabel("Allow billable probes").check();
  await expect(page.getByLabel("Probe budget per month")).toHaveValue("0.05");
  await inspect(page, "wizard-probes");
  await click(page, "Verify the key");

  for (const name of ["Static checks", "Free reads", "Inference probes", "Policy tests"])
    await expect(layer(page, name)).toContainText("Passed");
  await inspect(page, "wizard-result");
  await click(page, "gpt-4o-mini · Tools: Verified");
  await expect(page.getByRole("dialog")).toContainText("/chat/completions");
  expect(await page.content()).not.toContain("sk-proj-simulated");
});

test("the layers tick by while the provider has yet to answer", async ({ page, demo, provider }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "slow-key" });
  const release = provider.hold();
  const key = await demo.api(`/gateways/${gateway.id}/credentials`, {
    provider: "custom",
    secret: "slow",
    base_url: provider.url,
    models: ["m"],
    probe_budget_usd: 1,
  });
  await page.goto(`/settings/keys/${key.id}`);
  await expect(layer(page, "Free reads")).toContainText("Passed");
  await expect(layer(page, "Inference probes")).toContainText("Running");
  await expect(layer(page, "Policy tests")).toContainText("Waiting");
  await expect(page.getByRole("button", { name: "m · Text: Checking" })).toBeVisible();
  await look(page, "key-checking");
  release();
  await expect(layer(page, "Policy tests")).toContainText("Passed");
});

test("a bad key is refused with its remedy, and can be replaced on the spot", async ({ page, demo }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "bad-key" });
  await page.goto(`/settings/keys/new?gateway_id=${gateway.id}`);
  for (const name of ["Anthropic", "Use the simulator", "Continue", "Refused", "Continue", "Verify the key"])
    await click(page, name);
  await expect(layer(page, "Free reads")).toContainText("Failed");
  await expect(page.getByRole("alert")).toContainText("Create a new key at the provider");
  await inspect(page, "wizard-refused");

  for (const name of ["Try another key", "Continue", "Working", "Continue", "Verify the key"]) await click(page, name);
  await expect(page.getByText("The key works.")).toBeVisible();
  await click(page, "Done");
  await expect(page.getByRole("heading", { name: "History" })).toBeVisible();
  await inspect(page, "key");
});

test("a rotation with a regression waits to be accepted, and can be rolled back", async ({ page, demo }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "production" });
  const { id } = await demo.api(`/gateways/${gateway.id}/credentials`, {
    provider: "openai",
    secret: "sk-proj-simulated",
    base_url: `${demo.simulatorUrl}/openai/v1`,
    models: ["gpt-4o", "gpt-4o-mini"],
    features: ["streaming", "tools", "vision"],
    probe_budget_usd: 1,
  });
  const activeVersion = async () => (await demo.api(`/credentials/${id}`)).active_version;
  await page.goto(`/settings/keys/${id}`);
  await expect(page.getByText("The key works.")).toBeVisible();
  await page.getByRole("link", { name: "Rotate" }).click();
  await look(page, "rotation-binding");
  await click(page, "Continue");
  await click(page, "Without tools");
  await look(page, "rotation-secret");
  await click(page, "Continue");
  await page.getByLabel("Keep a replaced key for").fill("1");
  await look(page, "rotation-probes");
  await click(page, "Verify the key");

  await expect(page.getByText(/The new key has \d regressions/)).toBeVisible();
  await expect(page.getByRole("table", { name: "Old key" }).getByLabel("gpt-4o · Tools: Verified")).toBeVisible();
  const lost = page.getByRole("table", { name: "New key" }).getByLabel("gpt-4o · Tools: Failed");
  await expect(lost).toBeVisible();
  await inspect(page, "rotation");
  await lost.click();
  await expect(page.getByRole("dialog")).toContainText("How to repair it");
  await inspect(page, "evidence");
  await page.keyboard.press("Escape");
  expect(await activeVersion()).toBe(1);

  for (const [action, version] of [
    ["Accept anyway", 2],
    ["Roll back", 1],
  ] as const) {
    await click(page, action);
    await page.getByRole("dialog").getByRole("button", { name: action }).click();
    await expect(page.getByRole("dialog")).toHaveCount(0);
    expect(await activeVersion()).toBe(version);
  }
  await expect(page.getByText("The old key is in use")).toBeVisible();
  await look(page, "rotation-undone");
});

test("advice on a key names a setting by its label", async ({ page, demo, provider }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "advice" });
  const key = await demo.api(`/gateways/${gateway.id}/credentials`, {
    provider: "custom",
    secret: "any",
    base_url: provider.url,
    models: ["unlisted"],
  });
  await page.goto(`/settings/keys/${key.id}`);
  await expect(page.getByText("consent to probes with “Probe budget per month”")).toBeVisible();
});

test("advice labels a profile's confidence and a key's quota, and leaves the plain word", async ({ page, demo }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "labels" });
  const spec = { provider: "openai", secret: "sk-proj-simulated", base_url: `${demo.simulatorUrl}/openai/v1` };
  const key = await demo.api(`/gateways/${gateway.id}/credentials`, spec);
  const en = "Profiles with min_confidence may refuse it. Declare them in quota. Its credit or quota is used up.";
  await page.route(`**/credentials/${key.id}{,/matrix*}`, async (route) => {
    const json = await (await route.fetch()).json();
    await route.fulfill({ json: { ...json, messages: { en } } });
  });
  await page.goto(`/settings/keys/${key.id}`);
  await expect(page.getByRole("main")).toContainText(
    "with “Least confidence” may refuse it. Declare them in “Declared requests per minute”. Its credit or quota is",
  );
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a rotation takes the declared zone to a new address only if it is chosen again", async ({
  page,
  demo,
  provider,
}) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "zones" });
  const spec = { provider: "custom", secret: "simulated", base_url: `${demo.simulatorUrl}/compatible/v1`, zone: "eu" };
  for (const [alias, zone] of [
    ["dropped", undefined],
    ["declared", "eu"],
  ]) {
    const { id } = await demo.api(`/gateways/${gateway.id}/credentials`, { ...spec, alias });
    await page.goto(`/settings/keys/${id}/rotate`);
    await expect(page.getByLabel("Zone")).toHaveValue("eu");
    await page.getByLabel("Base URL").fill(provider.url);
    await expect(page.getByLabel("Zone")).toHaveValue("");
    if (zone) await page.getByLabel("Zone").fill(zone);
    await click(page, "Continue");
    await page.getByLabel("API key").fill("another");
    for (const name of ["Continue", "Verify the key"]) await click(page, name);
    await expect(page.getByRole("heading", { name: "New key" })).toBeVisible();
    expect((await demo.api(`/credentials/${id}`)).versions[1].zone).toBe(zone);
  }
});

test("a rotation to another Azure resource asks again where it runs, and sends the answer", async ({ page, demo }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "resources" });
  const binding = { deployment: "gpt-4o", region: "swedencentral", deployment_type: "standard" };
  const spec = { provider: "azure", secret: "simulated", base_url: `${demo.simulatorUrl}/azure`, binding };
  const { id } = await demo.api(`/gateways/${gateway.id}/credentials`, spec);
  await page.goto(`/settings/keys/${id}/rotate`);
  await page.getByLabel("Endpoint").fill(spec.base_url.replace("127.0.0.1", "localhost"));
  await expect(page.getByLabel("Region")).toHaveValue("");
  await page.getByLabel("Region").fill("swedencentral");
  await click(page, "Continue");
  await page.getByLabel("API key").fill("another");
  for (const name of ["Continue", "Verify the key"]) await click(page, name);
  await expect(page.getByRole("heading", { name: "New key" })).toBeVisible();
  const moved = (await demo.api(`/credentials/${id}`)).versions[1].binding;
  expect([moved.deployment, moved.region, moved.deployment_type]).toEqual(["gpt-4o", "swedencentral", undefined]);
});

test("after a refused rotation the next key goes to the new address, not the old", async ({ page, demo, provider }) => {
  const gateway = await demo.api(`/tenants/${demo.tenantId}/gateways`, { slug: "moving" });
  const spec = { provider: "custom", secret: "old", base_url: provider.url };
  const { id } = await demo.api(`/gateways/${gateway.id}/credentials`, spec);
  await page.goto(`/settings/keys/${id}/rotate`);
  for (const name of ["Use the simulator", "Continue", "Refused", "Continue", "Verify the key", "Try another key"])
    await click(page, name);
  const base_url = `${demo.simulatorUrl}/compatible/v1`;
  await expect(page.getByLabel("Base URL")).toHaveValue(base_url);
  for (const name of ["Continue", "Working", "Continue", "Verify the key"]) await click(page, name);
  await expect.poll(async () => (await demo.api(`/credentials/${id}`)).versions[2]).toMatchObject({ base_url });
});
