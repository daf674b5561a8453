import { readdirSync, readFileSync } from "node:fs";
import { refusals } from "../src/api/sentences";
import { reasons } from "../src/features/personal-data/sentences";
import { remarks } from "../src/features/reports/sentences";
import { failures, misses } from "../src/features/workflows/sentences";
import { mistakes } from "../src/form/sentences";
import { expect, settle, test } from "./fixtures";
import { markup } from "./provider";

test("the first screen needs under 300 KB of compressed script", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Top models" })).toBeVisible();
  await settle(page);
  const scripts = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith(".js"))
      .map(({ encodedBodySize }) => encodedBodySize),
  );
  const bytes = scripts.reduce((sum, size) => sum + size, 0);
  console.log(`The overview loads ${bytes} bytes of script, in ${scripts.length} files`);
  expect(bytes).toBeGreaterThan(100_000);
  expect(bytes).toBeLessThan(300_000);
});

test("markup in a label, a prompt or a provider's error stays text", async ({ page, demo, provider }) => {
  const { id } = await demo.api(`/tenants/${demo.tenantId}/gateways`, {
    slug: "markup",
    name: markup,
    config: { fallback_price: { input: 1, output: 1 } },
  });
  const { secret } = await demo.api(`/gateways/${id}/tokens`, { label: markup });
  const key = await demo.api(`/gateways/${id}/credentials`, {
    provider: "custom",
    secret: "any",
    base_url: provider.url,
    models: ["m"],
    probe_budget_usd: 1,
  });
  const staysText = async (where = page.getByRole("main")) => {
    await expect(where).toContainText(markup);
    await expect(page.locator("#planted")).toHaveCount(0);
  };
  await page.goto(`/settings/gateways/${id}/tokens`);
  await staysText(page.getByRole("table"));

  await page.goto(`/settings/keys/${key.id}`);
  await page.getByRole("button", { name: "m · Text: Failed" }).click();
  await staysText(page.getByRole("dialog"));

  const response = await fetch(`${demo.inferenceUrl}/v1/demo/markup/custom/chat/completions`, {
    method: "POST",
    headers: { Authorization: `Bearer ${secret}` },
    body: JSON.stringify({ model: "other", messages: [{ role: "user", content: markup }] }),
  });
  const entry = response.headers.get("X-Request-Id");
  await expect.poll(async () => (await demo.api(`/logs?gateway_id=${id}`)).items[0]?.id).toBe(entry);
  await page.goto(`/settings/logs?entry=${entry}`);
  await staysText(page.getByRole("article").first());
  await staysText(page.getByRole("article").last());
});

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");

test("every documented error code has its translations", () => {
  const rows = read("../../docs/inference.md").match(/^\| \d{3}[^|]*\|[^|]*/gm) ?? [];
  const codes = rows.flatMap((row) => row.match(/(?<=`)\w+(?=`)/g) ?? []);
  const texts = read("../src/api/errors.ts");
  expect(codes.length).toBeGreaterThan(20);
  expect(codes.filter((code) => !texts.includes(`"code.${code}"`))).toEqual([]);
});

test("each sentence of the server's that is translated is still one of the server's", () => {
  const code = readdirSync(new URL("../../internal", import.meta.url), { recursive: true, encoding: "utf8" })
    .filter((path) => /(?<!_test)\.go$/.test(path))
    .map((path) => read(`../../internal/${path}`))
    .join();
  const formats = Object.keys({ ...refusals, ...mistakes, ...reasons, ...remarks, ...failures, ...misses });
  const ours = formats.filter((format) => !format.startsWith("expected number")); // those are huma's
  // The server joins some from pieces, and a %s at either end may stand for the sentences around it.
  const seams = /^%s | %s$|(?<=^The %s key %q) | (?=An output limit)| ?(max_request_bytes)/;
  expect(ours.flatMap((format) => format.split(seams)).filter((piece) => piece && !code.includes(piece))).toEqual([]);
});
