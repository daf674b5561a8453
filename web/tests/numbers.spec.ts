import { readNumber } from "../src/form/numbers";
import { expect, look } from "./fixtures";
import { test } from "./model";

test("a number is read as it was meant, or not at all", () => {
  const read = (separator: "." | ",", decimals: number, ...texts: string[]) =>
    texts.map((text) => readNumber(text, { separator, decimals }));
  expect(read(".", 6, "1,500.50", "1 500", "12,50", "0,125", "1.500")).toEqual([1500.5, 1500, 12.5, 0.125, 1.5]);
  expect(read(",", 6, "1.500,50", "1.000.000", "12.50", "1,500")).toEqual([1500.5, 1e6, 12.5, 1.5]);
  expect(read(".", 0, "10,000", "7")).toEqual([10_000, 7]);
  const unread = [
    ...read(".", 6, "1,500", "1.500,50", "-1"),
    ...read(",", 6, "1.085"),
    ...read(".", 0, "1.5", "1.000"),
  ];
  expect(unread.filter((number) => !Number.isNaN(number))).toEqual([]);
});

test("a run gets its number and its list as they were typed", async ({ page, team }) => {
  const workflow = {
    name: "Invoice",
    gateway_id: team.gatewayId,
    inputs: [
      { name: "amount", type: "number" },
      { name: "answers", type: "list" },
    ],
    steps: [{ name: "check", kind: "approval", text: "Pay {{inputs.amount}} for {{inputs.answers}}?" }],
  };
  const made = await page.request.post("/admin/v1/workflows", { data: workflow });
  await page.goto(`/workflows/${(await made.json()).id}`);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  const panel = page.getByRole("dialog");
  await panel.getByLabel("answers").first().pressSequentially("yes\nyes\nno\n");
  await panel.getByLabel("amount").pressSequentially("1,500");
  await panel.getByRole("button", { name: "Run" }).click();
  await expect(panel).toContainText("Enter a number such as 1500 or 1.5.");

  await panel.getByLabel("amount").clear();
  await panel.getByLabel("amount").pressSequentially("-12,50");
  await panel.getByRole("button", { name: "Run" }).click();
  await expect(page.getByText('Pay -12.5 for ["yes","yes","no"]?').first()).toBeVisible();
});

test("the playground reads its numbers as other pages do, and runs with none in doubt", async ({ page, team }) => {
  await page.goto("/playground");
  await page.getByLabel("Prompt", { exact: true }).fill("Hello");
  await page.getByRole("button", { name: "Parameters" }).last().click();
  const run = page.getByRole("button", { name: "Run" });
  await page.getByLabel("Output limit").pressSequentially("1.000");
  await page.getByLabel("Temperature").pressSequentially("7");
  await run.click();
  await expect(page.getByRole("dialog")).toContainText(/at most 2.*whole number/);
  await look(page, "playground-numbers");

  for (const [label, text] of Object.entries({ "Output limit": "1,000", Temperature: "0,7" })) {
    await page.getByLabel(label).clear();
    await page.getByLabel(label).pressSequentially(text);
  }
  await run.click();
  await expect(page.getByText("Noted.")).toHaveCount(2);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(team.model.seen).toHaveLength(2);
  expect(team.model.seen.find((body) => body.includes('"temperature":0.7'))).toMatch(/tokens":1000\b/);
});
