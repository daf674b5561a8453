import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { setTimeout as pause } from "node:timers/promises";
import { expect, inspect, look, signIn } from "./fixtures";
import { say, test } from "./model";

const rich = `## Interest

It costs $5 or $6, and grows as \\(K(1+p)^n\\):

$$
K_n = K_0 \\cdot \\left(1 + \\frac{p}{100}\\right)^n
$$

\\[ e^{i\\pi} = -1 \\]

| Year | Amount |
|---|---|
| 1 | **105** |

\`\`\`python
def grow(k, p):
    return k * (1 + p / 100)  # "$a$" stays
\`\`\`

![chart](https://leak.example/secret.png) <img id=planted src=/planted.png> [run](javascript:alert(1))
`;

test("an answer survives a reload, and can be stopped, given again, edited, found and exported", async ({
  page,
  team,
}) => {
  const gate = new EventTarget();
  team.model.reply = async function* () {
    yield "Before the reload. ";
    await once(gate, "open");
    yield "After it. ";
    await once(gate, "open");
  };
  await page.goto("/chat");
  await inspect(page, "chat-new");
  const answer = await say(page, "How does interest grow?");
  await expect(answer).toContainText("Before the reload.");
  await page.reload();
  await expect(answer).toContainText("Before the reload.");
  gate.dispatchEvent(new Event("open"));
  await expect(answer).toContainText("Before the reload. After it.");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(answer).toContainText("Stopped");

  team.model.reply = () => rich.match(/[\s\S]{1,9}/g) ?? [];
  await answer.getByRole("button", { name: "Answer again" }).click();
  await expect(answer.getByRole("button", { name: "m · $0.006" })).toBeVisible(); // with its title
  await expect(answer.getByRole("cell", { name: "105" })).toBeVisible();
  await expect(answer.locator(".katex")).toHaveCount(3);
  await expect(answer.locator(".katex-display")).toHaveCount(2);
  await expect(answer.locator(".hljs-keyword").first()).toHaveText("def");
  for (const text of ["It costs $5 or $6,", '"$a$" stays', "chart (not loaded)", "<img id=planted", "2/2"])
    await expect(answer).toContainText(text);
  await expect(answer.locator("img, a")).toHaveCount(0);
  await inspect(page, "chat-answer");

  team.model.reply = (prompt) => [`You asked: ${prompt}`];
  await page.getByRole("button", { name: "Edit the question" }).click();
  await page.getByRole("textbox", { name: "Edit the question" }).fill("And debt?");
  await page.getByRole("button", { name: "Send" }).first().click();
  await expect(answer).toContainText("You asked: And debt?");
  await page.getByRole("button", { name: "Earlier version" }).click();
  await expect(answer).toContainText("It costs");

  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Legal" }).click();
  await expect(page.getByRole("button", { name: "Remove: Legal" })).toBeEnabled();
  await inspect(page, "chat-share");
  await page.getByRole("button", { name: "Done" }).click();

  await page.getByRole("link", { name: "Search chats" }).click();
  await page.getByRole("searchbox").fill("DEBT");
  await expect(page.getByRole("link", { name: /A title.*And debt/ })).toBeVisible();
  await inspect(page, "chat-search");
  await page.getByRole("button", { name: "Actions for A title" }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Export as Markdown" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toContain(rich);
});

test("an attachment reaches the model, and a temporary chat is gone after a reload", async ({ page, team }) => {
  team.model.reply = (prompt) => [prompt.includes("Quokka") ? "It is about a quokka [1]." : "Nothing."];
  await page.goto("/chat");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("Quokka") });
  await expect((await say(page, "What is this?")).getByRole("button", { name: "1. note.txt" })).toBeVisible();

  await page.getByRole("link", { name: "New chat" }).click();
  await page.getByRole("button", { name: "Temporary" }).click();
  await expect(page.getByRole("heading", { name: "Temporary chat" })).toBeVisible();
  await expect(await say(page, "A secret")).toContainText("Nothing.");
  await expect(await say(page, "Quokka")).toContainText("about a quokka");
  expect(team.model.seen.at(-1)).toContain("A secret");
  await page.reload();
  await expect(page.getByRole("complementary").getByRole("link", { name: "A title" })).toHaveCount(1);
  await expect(page.getByRole("article")).toHaveCount(0);
});

test("an agent is chosen like a model", async ({ page, team }) => {
  const data = { name: "Clerk", gateway_id: team.gatewayId, model: "custom/n", instructions: "Be brief." };
  await expect(await page.request.post("/admin/v1/agents", { data })).toBeOK();
  await page.goto("/chat");
  await page.getByRole("combobox", { name: "Model" }).click();
  await page.getByRole("option", { name: "Clerk" }).click();
  await expect((await say(page, "Hello")).getByRole("button", { name: /^n · / })).toBeVisible();
  expect(team.model.seen[0]).toContain("Be brief.");
});

test("the playground sets four models side by side, and gives the call as code", async ({ page, team }) => {
  await page.goto("/playground");
  await page.getByRole("button", { name: "Add a model" }).dblclick();
  await expect(page.getByRole("button", { name: "Add a model" })).toBeDisabled();
  const last = page.getByRole("region", { name: "Model 4" });
  await last.getByRole("button", { name: "Parameters" }).click();
  await page.getByLabel("Temperature").fill("0.3");
  await page.getByLabel("Prompt", { exact: true }).fill("Is it true?");
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByText("1,000 in, 100 out")).toHaveCount(4);
  await expect(last).toContainText(/Noted.*\$0\.003.*custom\/n/);
  expect(team.model.seen.filter((body) => body.includes('"temperature":0.3'))).toHaveLength(1);
  await inspect(page, "playground-run");
  await last.getByRole("button", { name: "Copy as code" }).click();
  await page.getByRole("tab", { name: "Python" }).click();
  await expect(page.getByRole("dialog")).toContainText(/model="custom\/n".*"Is it true\?".*temperature=0.3/s);
});

test("a chat of 500 messages opens in under a second, and streams without stutter", async ({ page, team }) => {
  test.skip(!process.env.WEIR_BENCH, "a measurement, which make bench takes");
  team.model.reply = () => [rich.repeat(4)];
  const data = { model: "custom/m", text: "Once more, please." };
  const first = await page.request.post("/admin/v1/chats", { data: { ...data, gateway_id: team.gatewayId } });
  const path = `/admin/v1/chats/${(await first.json()).chat.id}`;
  for (let answers = 1; await page.request.get(`${path}/answer`).then(() => answers < 250); answers++)
    await expect(await page.request.post(`${path}/messages`, { data })).toBeOK();

  // The time that the page's own thread works tells as much on a busy machine as on a quiet one.
  const devtools = await page.context().newCDPSession(page);
  const worked = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return Math.round(1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? 0));
  };
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });

  await page.goto(path.replace("/admin/v1/chats", "/chat"), { waitUntil: "commit" });
  const shown = await page.waitForFunction(() => document.querySelector("article table") && performance.now());
  const opened = Math.round((await shown.jsonValue()) as number);
  const opening = await worked();
  await expect(page.locator(".katex").first()).toBeAttached();

  team.model.reply = async function* () {
    for (const piece of rich.repeat(10).match(/[\s\S]{1,4}/g) ?? []) yield pause(5, piece); // 200 tokens a second
  };
  const answer = await say(page, "At length, please.");
  await expect(answer).toHaveAttribute("data-state", "running");
  const before = await worked();
  const frames = await page.evaluate(async () => {
    const times: number[] = [];
    while (document.querySelector("[data-state=running]")) times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, i) => time - (times[i] as number));
  });
  frames.sort((a, b) => a - b);
  const [slow, slowest] = [frames[Math.floor(frames.length * 0.99)], frames.at(-1)].map((ms = 0) => Math.round(ms));
  console.log(
    `500 messages open in ${opened} ms. Of ${frames.length} frames, 99% took at most ${slow} ms, and all ${slowest} ms`,
  );
  console.log(`The page worked ${opening} ms to open, and ${(await worked()) - before} ms over the answer`);
  expect(opened).toBeLessThan(1000);
  expect(slow).toBeLessThan(50);
});

test("prices, ranges, lines and code in an answer read as they were written", async ({ page, team }) => {
  const script = 'echo "$a$"';
  team.model.reply = () => [
    "| Price ($) | Total ($) |\n|---|---|\n| 2<br>net | 4 |\n\n",
    "It takes 10~20 or 30~40 days, at A ($$) or B ($$$).\n\nAda Muster\nHauptstr. 1\n\n",
    `~~~\n${script}\n~~~\n`,
  ];
  const answer = await say(page, "An offer, please");
  await expect(answer.locator("pre")).toHaveText(script);
  await expect(answer.getByRole("columnheader")).toHaveText(["Price ($)", "Total ($)"]);
  await expect(answer).toContainText("It takes 10~20 or 30~40 days, at A ($$) or B ($$$).");
  for (const lines of ["2\nnet", "Ada Muster\nHauptstr. 1"]) expect(await answer.innerText()).toContain(lines);
});

test("a draft stays when its chat is made temporary, and ends with that chat", async ({ page, team: _ }) => {
  const draft = page.getByRole("textbox", { name: "Message" });
  await draft.fill("Better not kept");
  await page.getByRole("button", { name: "Temporary" }).click();
  await expect(page.getByRole("heading", { name: "Temporary chat" })).toBeVisible();
  await expect(draft).toHaveValue("Better not kept");
  await page.getByRole("button", { name: "Temporary" }).click();
  await expect(draft).toHaveValue("");
});

test("each attachment that is refused is named", async ({ page, team: _, refusals }) => {
  refusals.push(400);
  const file = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.locator("input[type=file]").setInputFiles([file("empty.txt", ""), file("old.rtf", "{\\rtf1 x}")]);
  await expect(page.getByRole("alert").filter({ hasText: "empty.txt" })).toContainText("holds no text");
  await expect(page.getByRole("alert").filter({ hasText: "old.rtf" })).toContainText("Rich Text Format");
});

test("a model without a price is refused in words for the one who chats", async ({ page, team, demo }) => {
  await demo.api(`/gateways/${team.gatewayId}`, { config: { fallback_price: null } }, "PATCH");
  await expect(await say(page, "Hello")).toContainText('Choose another model, or have "m" (custom) given a price');
});

test("a member whose budget is used up is told who can raise it", async ({ page, team, demo }) => {
  await demo.api(`/groups/${team.groupId}`, { budget_usd: 0.000001 }, "PATCH");
  await expect(await say(page, "Hello")).toContainText("An administrator can raise it");
});

test("a question that is too long is refused with the limit and a way out", async ({ page, team: _, refusals }) => {
  refusals.push(413);
  await say(page, "word ".repeat(220_000));
  await expect(page.getByRole("alert")).toContainText("At most 1 MiB can be sent at once.");
  await expect(page.getByText("attach it as a file")).toBeVisible();
});

test("two amounts with their dollar signs outside are not a formula", async ({ page, team }) => {
  const prices = "Between $1,000 and 2,000$, or $5–10$ a day.";
  team.model.reply = () => [`${prices} So $2x + 1$ is $3 \\text{ or } 4$.`];
  const answer = await say(page, "How much?");
  await expect(answer).toContainText(prices);
  await expect(answer.locator(".katex")).toHaveCount(2);
});

test("a draft outlasts an expired sign-in, for its writer alone", async ({ page, team, demo, refusals }) => {
  refusals.push(401);
  const draft = page.getByRole("textbox", { name: "Message" });
  const kept = () => page.evaluate(() => JSON.stringify([sessionStorage, localStorage]));
  async function expireAndSignIn(email: string) {
    await draft.fill("A long thought");
    await page.context().clearCookies();
    await draft.press("Enter");
    await signIn(page, demo, email);
  }
  await expect(await say(page, "Hello")).toContainText("Noted.");
  await expect(page.getByRole("button", { name: "Send" })).toBeVisible();
  await expireAndSignIn(team.email);
  await expect(draft).toHaveValue("A long thought");
  expect(await kept()).not.toContain("thought");

  await page.goto("/chat");
  await expect(page.getByRole("combobox", { name: "Model" })).not.toHaveValue("");
  const colleague = team.email.replace("ada", "bob");
  await demo.api(`/tenants/${team.tenantId}/users`, { email: colleague });
  await expireAndSignIn(colleague);
  await expect(draft).toHaveValue("");
  expect(await kept()).not.toContain("thought");
});

test("a budget's refusal is in the page's language, and names no field of the API", async ({ page, team, demo }) => {
  await demo.api(`/groups/${team.groupId}`, { budget_usd: 0.005 }, "PATCH");
  await page.goto("/playground");
  await page.getByLabel("Prompt", { exact: true }).fill("Hello");
  await page.getByRole("button", { name: "Remove this model" }).last().click();
  await page.getByRole("button", { name: "Parameters" }).click();
  await page.getByLabel("Output limit").fill("9000");
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("alert")).toContainText(/An output limit of \d+ tokens would fit/);
  await look(page, "playground-budget");

  await demo.api(`/groups/${team.groupId}`, { budget_usd: 0 }, "PATCH");
  await page.evaluate(() => localStorage.setItem("weir-language", "de"));
  await page.goto("/chat");
  await page.getByRole("textbox", { name: "Nachricht" }).fill("Hallo");
  await page.getByRole("button", { name: "Senden" }).click();
  await expect(page.getByRole("alert")).toContainText(/Das Monatsbudget der Gruppe von 0(,0+)? USD ist aufgebraucht/);
});
