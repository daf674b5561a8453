import { ActionIcon, Button, Group, Loader, Popover, Select, Stack, Switch, Tabs, Text, Textarea } from "@mantine/core";
import { Code, SlidersHorizontal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Offer, PlaygroundRequest, WorkspaceMessage, WorkspaceParameters } from "@/api/schema";
import { useSession } from "@/app/session";
import { Reasoning, readable } from "@/features/chat/Answer";
import { Markdown } from "@/features/chat/Markdown";
import { Tool } from "@/features/chat/Messages";
import { ModelPicker } from "@/features/chat/ModelPicker";
import { MaskedDetail, ReceiptFacts } from "@/features/chat/receipts";
import { useChatTexts } from "@/features/chat/texts";
import { useBaseUrl } from "@/features/gateways/gateway";
import { fieldsOf, makeField } from "@/form/field";
import { NumberField } from "@/form/inputs";
import { ErrorNotice } from "@/ui/notices";
import { Dialog, openOverlay } from "@/ui/overlay";
import { CodeBlock } from "@/ui/values";
import { languages } from "./code";
import classes from "./playground.module.css";
import type { Run } from "./runs";
import { usePlaygroundTexts } from "./texts";

/** Points at a number that cannot be used. Until it is mended, its box stays open and nothing runs. */
export const parametersAreSound = () =>
  document.querySelector<HTMLInputElement>("[data-parameters] input:invalid")?.reportValidity() ?? true;

function Parameters({
  value,
  onChange,
}: {
  value: WorkspaceParameters;
  onChange: (value: WorkspaceParameters) => void;
}) {
  const t = usePlaygroundTexts();
  const chat = useChatTexts();
  const [opened, setOpened] = useState(false);
  const fields = fieldsOf(makeField("", value, new Map(), (change) => onChange(change(value) ?? {})));
  const toggle = () => setOpened(!opened || !parametersAreSound());
  const isTuned = Object.values(value).some((setting) => setting !== undefined);
  return (
    <Popover opened={opened} onDismiss={toggle} position="bottom-end" shadow="md" width={240} trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon
          size="sm"
          aria-label={t("parameters")}
          title={t("parameters")}
          onClick={toggle}
          {...(isTuned && { variant: "light", color: "blue" })}
        >
          <SlidersHorizontal />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown data-parameters>
        <Stack gap="xs">
          <NumberField
            field={fields.temperature}
            label={t("temperature")}
            placeholder={t("default")}
            decimals={6}
            most={2}
          />
          <NumberField field={fields.top_p} label={t("topP")} placeholder={t("default")} decimals={6} most={1} />
          <NumberField field={fields.max_completion_tokens} label={t("maxTokens")} placeholder={t("default")} />
          <Select
            label={chat("effort")}
            placeholder={t("default")}
            comboboxProps={{ withinPortal: false }}
            data={chat.options("effort", ["low", "medium", "high"] as const)}
            value={value.reasoning_effort ?? null}
            onChange={(effort) =>
              onChange({ ...value, reasoning_effort: (effort ?? undefined) as typeof value.reasoning_effort })
            }
          />
          <Switch
            mt={4}
            label={t("json")}
            checked={Boolean(value.response_format)}
            onChange={(event) =>
              onChange({ ...value, response_format: event.target.checked ? { type: "json_object" } : undefined })
            }
          />
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

function CodeDialog({ gatewaySlug, request }: { gatewaySlug: string; request: PlaygroundRequest }) {
  const t = usePlaygroundTexts();
  const url = useBaseUrl(useSession().tenant?.slug, gatewaySlug);
  return (
    <Dialog title={t("asCode")} size={720}>
      <Tabs defaultValue="curl" keepMounted={false}>
        <Tabs.List>
          {Object.keys(languages).map((name) => (
            <Tabs.Tab key={name} value={name}>
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {Object.entries(languages).map(([name, write]) => (
          <Tabs.Panel key={name} value={name} pt="sm">
            {url && <CodeBlock code={write(url, request)} />}
          </Tabs.Panel>
        ))}
      </Tabs>
      <Text size="xs" c="dimmed" mt={6}>
        {t("codeHint")}
      </Text>
    </Dialog>
  );
}

/** Shows the calls that a model wants made, and lets the user play the tools. */
function ToolCalls({ run, onContinue }: { run: Run; onContinue: (request: PlaygroundRequest) => void }) {
  const t = usePlaygroundTexts();
  const { request, text, reasoning, tool_calls } = run;
  if (!tool_calls?.length) return null;
  const answer = (form: FormData) => {
    const results = tool_calls.map(
      ({ id }): WorkspaceMessage => ({ role: "tool", tool_call_id: id, text: String(form.get(id)) }),
    );
    onContinue({
      ...request,
      messages: [...request.messages, { role: "assistant", text, reasoning, tool_calls }, ...results],
    });
  };
  return (
    <form action={answer}>
      <Stack gap="xs">
        {tool_calls.map(({ id, name, arguments: json }) => (
          <div key={id}>
            <CodeBlock code={`${name}(${readable(json)})`} />
            <Textarea mt={6} autosize required name={id} label={t("toolResult", { name })} />
          </div>
        ))}
        <Button type="submit" size="xs" variant="default" mr="auto">
          {t("sendResults")}
        </Button>
      </Stack>
    </form>
  );
}

interface Props {
  label: string;
  gatewaySlug: string;
  offers: Offer[] | undefined;
  /** As it would be sent now. */
  request: PlaygroundRequest;
  run: Run | undefined;
  badges: ReactNode;
  onChange: (change: Partial<Pick<PlaygroundRequest, "model" | "parameters">>) => void;
  onContinue: (request: PlaygroundRequest) => void;
  onRemove?: () => void;
}

export function Column({ label, gatewaySlug, offers, request, run, badges, onChange, onContinue, onRemove }: Props) {
  const t = usePlaygroundTexts();
  const chat = useChatTexts();
  return (
    <section className={classes.column} aria-label={label}>
      <header>
        <ModelPicker
          size="xs"
          flex={1}
          offers={offers}
          value={request.model}
          onChange={(model) => onChange({ model })}
        />
        <Parameters value={request.parameters ?? {}} onChange={(parameters) => onChange({ parameters })} />
        <Tool
          icon={Code}
          label={t("asCode")}
          onClick={() => openOverlay(<CodeDialog gatewaySlug={gatewaySlug} request={request} />)}
        />
        {onRemove && <Tool icon={X} label={t("removeModel")} onClick={onRemove} />}
      </header>
      <Stack gap="xs" className={classes.answer}>
        {run ? (
          <>
            <Reasoning text={run.reasoning} growing={run.running && !run.text} />
            {run.text && <Markdown text={run.text} growing={run.running} />}
            {run.running && <Loader type="dots" size="sm" color="gray" role="img" aria-label={chat("answering")} />}
            {run.finish === "length" && (
              <Text size="xs" c="dimmed">
                {chat("truncated")}
              </Text>
            )}
            <ToolCalls run={run} onContinue={onContinue} />
            <ErrorNotice error={run.error} />
            <Group gap={6} mt="auto">
              {badges}
              <MaskedDetail values={run.receipt?.masked} />
            </Group>
          </>
        ) : (
          <Text size="sm" c="dimmed">
            {t("waiting")}
          </Text>
        )}
      </Stack>
      {run?.receipt?.route && (
        <footer>
          <ReceiptFacts receipt={run.receipt} />
        </footer>
      )}
    </section>
  );
}
