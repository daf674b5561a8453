import { expect, look } from "./fixtures";
import { test } from "./model";

test("a mistake in a step that is not open is named by the step and the label", async ({ page, team, refusals }) => {
  refusals.push(400);
  const data = { name: "Letter", gateway_id: team.gatewayId };
  await page.goto(`/workflows/${(await (await page.request.post("/admin/v1/workflows", { data })).json()).id}`);
  const details = page.getByRole("region", { name: "Details" });
  await details.getByRole("button", { name: "Add an input" }).click();
  await details.getByLabel("Name").fill("Client Name");
  for (const kind of ["Approval", "Condition"]) {
    await page.getByRole("button", { name: "Add a first step" }).first().press("Enter");
    await page.getByRole("menuitem", { name: kind }).press("Enter");
    await expect(details.getByRole("heading", { name: kind })).toBeVisible();
  }
  await details.getByRole("textbox", { name: "Value" }).fill("1");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("Start · Inputs: Must begin with a to z");
  await expect(page.getByRole("alert")).toContainText("approval_1 · What to approve: This is required.");
  await look(page, "workflow-mistakes");
});

test("why a run has failed is told in the page's language", async ({ page, team }) => {
  const steps = [{ name: "check", kind: "condition", value: "viel", operator: "greater", operand: "5" }];
  const data = { name: "Limit", gateway_id: team.gatewayId, steps };
  const { id } = await (await page.request.post("/admin/v1/workflows", { data })).json();
  const run = await page.request.post(`/admin/v1/workflows/${id}/runs`, { data: {} });
  await page.evaluate(() => localStorage.setItem("weir-language", "de"));
  await page.goto(`/workflows/runs/${(await run.json()).id}`);
  await expect(page.getByRole("alert").first()).toContainText('"viel" und "5" sind nicht beides Zahlen.');
  await look(page, "workflow-failed");
});
