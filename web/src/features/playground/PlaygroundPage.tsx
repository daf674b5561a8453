import { Anchor, Button, Group, Stack, Textarea } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";
import { Play, Plus, Square, Wrench } from "lucide-react";
import { useState } from "react";
import type {
  PlaygroundRequest,
  WorkspaceMessage,
  WorkspaceParameters,
  WorkspaceReceipt,
  WorkspaceTool,
} from "@/api/schema";
import { Fold } from "@/features/chat/Answer";
import { GatewayPicker, useGatewayChoice, useOffers } from "@/features/chat/ModelPicker";
import { ReviewNotice } from "@/features/chat/review";
import { useChatTexts } from "@/features/chat/texts";
import { ErrorNotice, Notice } from "@/ui/notices";
import { Page } from "@/ui/Page";
import { Status } from "@/ui/values";
import { Column, parametersAreSound } from "./Column";
import classes from "./playground.module.css";
import { useRuns } from "./runs";
import { usePlaygroundTexts } from "./texts";

const mostColumns = 4;

const exampleTools = [
  {
    name: "get_weather",
    description: "Returns the weather in a city.",
    parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
  },
];

/** Reads functions, bare or wrapped as in a chat completion. Anything else is null. */
function readTools(json: string): WorkspaceTool[] | undefined | null {
  try {
    const tools = (JSON.parse(json.trim() || "[]") as (WorkspaceTool & { function?: WorkspaceTool })[])
      .map((tool) => tool.function ?? tool)
      .map(({ name, description, parameters }) => ({ name, description, parameters }));
    if (tools.some(({ name }) => typeof name !== "string")) return null;
    return tools.length ? tools : undefined;
  } catch {
    return null;
  }
}

interface Setup {
  key: number;
  model?: string;
  parameters?: WorkspaceParameters;
}

export default function PlaygroundPage() {
  const t = usePlaygroundTexts();
  const chat = useChatTexts();
  const choice = useGatewayChoice();
  const { offers, error } = useOffers(choice.gateway?.id);
  const [system, setSystem] = useState("");
  const [prompt, setPrompt] = useState("");
  const [toolsJson, setToolsJson] = useState("");
  const [setups, setSetups] = useState<Setup[]>([{ key: 0 }, { key: 1 }]);
  const { runs, start, stop } = useRuns();

  const tools = readTools(toolsJson);
  const models = offers?.filter(({ endpoint }) => endpoint === "chat").map(({ id }) => id) ?? [];
  const messages: WorkspaceMessage[] = [{ role: "user", text: prompt }];
  if (system.trim()) messages.unshift({ role: "system", text: system });
  const requestOf = ({ key, model = "", parameters }: Setup): PlaygroundRequest => ({
    gateway_id: choice.gateway?.id ?? "",
    model: models.includes(model) ? model : (models[key % models.length] ?? ""),
    messages,
    tools: tools ?? undefined,
    parameters,
  });
  const running = setups.some(({ key }) => runs[key]?.running);
  const runnable = Boolean(prompt.trim() && models.length) && tools !== null;
  function runAll() {
    for (const setup of runnable && parametersAreSound() ? setups : []) start(setup.key, requestOf(setup));
  }

  const finished = setups.flatMap(({ key }) => (!runs[key]?.error && runs[key]?.receipt) || []);
  const leads = (own: WorkspaceReceipt | undefined, by: "duration_ms" | "cost_usd") =>
    own &&
    !running &&
    finished.length > 1 &&
    finished.includes(own) &&
    finished.every((other) => other === own || own[by] < other[by]);

  return (
    <Page title={t("title")} description={t("about")} actions={<GatewayPicker choice={choice} />} width="full">
      <ReviewNotice gatewayId={choice.gateway?.id} />
      <ErrorNotice error={error} />
      {choice.gateways?.length === 0 && <Notice tone="warn">{chat("noGateway")}</Notice>}
      {offers && !models.length && <Notice tone="warn">{chat("nothingOffered")}</Notice>}
      <Stack gap="sm" onKeyDown={getHotkeyHandler([["mod+Enter", runAll]])}>
        <div className={classes.prompts}>
          <Textarea
            label={t("system")}
            autosize
            minRows={3}
            maxRows={12}
            value={system}
            onChange={(event) => setSystem(event.target.value)}
          />
          <Textarea
            label={t("prompt")}
            autosize
            minRows={3}
            maxRows={12}
            value={prompt}
            onChange={(event) => setPrompt(event.target.value)}
          />
        </div>
        <Fold icon={<Wrench />} label={t("tools") + (tools ? ` (${tools.length})` : tools === null ? " (!)" : "")}>
          <Textarea
            aria-label={t("tools")}
            description={t("toolsHint")}
            error={tools === null && t("badTools")}
            classNames={{ input: classes.json }}
            autosize
            minRows={3}
            maxRows={16}
            spellCheck={false}
            value={toolsJson}
            onChange={(event) => setToolsJson(event.target.value)}
          />
          {!toolsJson && (
            <Anchor component="button" onClick={() => setToolsJson(JSON.stringify(exampleTools, null, 2))}>
              {t("example")}
            </Anchor>
          )}
        </Fold>
        <Group gap="xs">
          <Button
            leftSection={running ? <Square /> : <Play />}
            disabled={!running && !runnable}
            onClick={running ? stop : runAll}
          >
            {running ? chat("stop") : t("run")}
          </Button>
          <Button
            variant="default"
            leftSection={<Plus />}
            disabled={setups.length === mostColumns}
            onClick={() => setSetups([...setups, { key: Math.max(...setups.map(({ key }) => key)) + 1 }])}
          >
            {t("addModel")}
          </Button>
        </Group>
      </Stack>
      <div className={classes.columns}>
        {setups.map((setup, i) => {
          const run = runs[setup.key];
          const remove = () => {
            start(setup.key);
            setSetups(setups.filter((other) => other !== setup));
          };
          return (
            <Column
              key={setup.key}
              label={t("column", { number: i + 1 })}
              gatewaySlug={choice.gateway?.slug ?? ""}
              offers={offers}
              request={requestOf(setup)}
              run={run}
              badges={
                <>
                  {leads(run?.receipt, "duration_ms") && <Status tone="info">{t("fastest")}</Status>}
                  {leads(run?.receipt, "cost_usd") && !finished.some(({ unpriced }) => unpriced) && (
                    <Status tone="info">{t("cheapest")}</Status>
                  )}
                </>
              }
              onChange={(change) => {
                if (change.model) start(setup.key);
                setSetups((all) => all.map((other) => (other.key === setup.key ? { ...other, ...change } : other)));
              }}
              onContinue={(request) => start(setup.key, request)}
              onRemove={setups.length > 1 ? remove : undefined}
            />
          );
        })}
      </div>
    </Page>
  );
}
