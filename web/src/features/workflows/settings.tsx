import { Button, Group } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { api, at, base } from "@/api/client";
import { useGet } from "@/api/queries";
import type { Workflow, WorkflowPlan, WorkflowSchedule, WorkflowSecrets } from "@/api/schema";
import { useSession } from "@/app/session";
import { AddWorkspaceToken } from "@/features/account/WorkspaceTokens";
import { FormPanel, SettingsForm } from "@/form/frames";
import { SecretField, TextField } from "@/form/inputs";
import { ListField } from "@/form/layout";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { useWording } from "@/i18n/wording";
import { confirm } from "@/ui/confirm";
import { Notice, useAction } from "@/ui/notices";
import { openOverlay } from "@/ui/overlay";
import { DangerSection, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { CodeBlock, Facts, Mono } from "@/ui/values";
import { GeneralFields, InputFields } from "./parts";
import { misses } from "./sentences";
import { useWorkflowTexts } from "./texts";

const examples = { text: "…", number: 1, boolean: true, date: "2027-01-31", choice: "…", list: ["…"] };

export function Triggers({ workflow }: { workflow: Workflow }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const format = useFormat();
  const word = useWording(misses);
  const query = useGet("/workflows/{id}/schedule", { path: { id: workflow.id } });
  const remove = useAction(() => api.DELETE("/workflows/{id}/schedule", at(workflow.id)));
  const inputs = Object.fromEntries((workflow.inputs ?? []).map(({ name, type }) => [name, examples[type]]));
  const call = [
    `curl ${location.origin}${base}/workflows/${workflow.id}/runs`,
    `-H "Authorization: Bearer $WEIR_TOKEN" -H "Content-Type: application/json"`,
    `-d '${JSON.stringify({ inputs })}'`,
  ];
  return (
    <>
      <Loaded query={query}>
        {({ schedule }) => (
          <Section
            title={t("schedule")}
            description={t("scheduleHint")}
            actions={
              <>
                {schedule && (
                  <Button variant="default" loading={remove.isPending} onClick={() => remove.mutate()}>
                    {c("remove")}
                  </Button>
                )}
                <Button
                  variant="default"
                  onClick={() => openOverlay(<SchedulePanel workflow={workflow} schedule={schedule} />)}
                >
                  {c(schedule ? "edit" : "add")}
                </Button>
              </>
            }
          >
            {schedule && (
              <>
                <Facts
                  items={[
                    [t("cron"), <Mono key="cron">{schedule.cron}</Mono>],
                    [t("nextRun"), schedule.next_at && format.dateTime(schedule.next_at)],
                    [t("version"), schedule.version],
                  ]}
                />
                {schedule.version !== workflow.version && <Notice tone="warn">{t("scheduleBehind")}</Notice>}
                {schedule.missed && (
                  <Notice tone="warn" title={t("missed")}>
                    {word(schedule.missed)}
                  </Notice>
                )}
              </>
            )}
          </Section>
        )}
      </Loaded>
      <Section title="API" description={t("apiHint")} actions={<AddWorkspaceToken />}>
        <CodeBlock code={call.join(" \\\n  ")} />
      </Section>
    </>
  );
}

const usualTimes = { hourly: "0 * * * *", weekdays: "0 8 * * MON-FRI", mondays: "0 8 * * MON", monthly: "0 8 1 * *" };

function SchedulePanel({ workflow, schedule }: { workflow: Workflow; schedule?: WorkflowSchedule }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const zone = useSession().tenant?.time_zone ?? "UTC";
  const asked = Object.entries(schedule?.inputs ?? {}).filter(([name]) =>
    workflow.inputs?.some((input) => input.name === name),
  );
  const form = useForm<WorkflowPlan>(
    { cron: schedule?.cron ?? usualTimes.weekdays, inputs: Object.fromEntries(asked) },
    (plan) => api.PUT("/workflows/{id}/schedule", { ...at(workflow.id), body: { ...plan, version: workflow.version } }),
  );
  return (
    <FormPanel title={t("schedule")} submitLabel={c("save")} form={form}>
      <TextField
        field={form.fields.cron}
        label={t("cron")}
        description={t("cronHint", { zone })}
        required
        data-autofocus
      />
      <Group gap={6}>
        {Object.entries(usualTimes).map(([name, cron]) => (
          <Button
            key={name}
            size="xs"
            variant={form.value.cron === cron ? "light" : "default"}
            onClick={() => form.fields.cron.set(cron)}
          >
            {t.of("cron", name)}
          </Button>
        ))}
      </Group>
      <InputFields inputs={workflow.inputs} field={form.fields.inputs} />
    </FormPanel>
  );
}

export function Settings({ workflow }: { workflow: Workflow }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const navigate = useNavigate();
  const form = useForm<Workflow>(workflow, (_, body) => api.PATCH("/workflows/{id}", { ...at(workflow.id), body }));
  const secrets = useGet("/workflows/{id}/secrets", { path: { id: workflow.id } }).data;
  const owns = workflow.role === "owner";
  const remove = () =>
    confirm({
      title: t("delete"),
      message: t("deleteHint"),
      label: c("delete"),
      action: () => api.DELETE("/workflows/{id}", at(workflow.id)).then(() => navigate({ to: "/workflows" })),
    });
  return (
    <>
      <SettingsForm form={form} readOnly={workflow.role === "viewer"}>
        <Section title={t("tab.settings")}>
          <GeneralFields fields={form.fields} />
        </Section>
      </SettingsForm>
      <Section
        title={t("secrets")}
        description={t("secretsHint")}
        actions={
          owns &&
          secrets && (
            <Button variant="default" onClick={() => openOverlay(<SecretsPanel id={workflow.id} saved={secrets} />)}>
              {c("edit")}
            </Button>
          )
        }
      >
        {secrets?.secrets?.map(({ origin, header }) => (
          <Mono key={origin + header}>{`${origin}  ${header}`}</Mono>
        ))}
      </Section>
      {owns && <DangerSection label={t("delete")} description={t("deleteHint")} onClick={remove} />}
    </>
  );
}

function SecretsPanel({ id, saved }: { id: string; saved: WorkflowSecrets }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const form = useForm<WorkflowSecrets>(saved, (body) => api.PUT("/workflows/{id}/secrets", { ...at(id), body }));
  return (
    <FormPanel title={t("secrets")} submitLabel={c("save")} form={form}>
      <ListField
        field={form.fields.secrets}
        label={t("headers")}
        description={t("secretKept")}
        addLabel={c("add")}
        blank={{ origin: "", header: "Authorization" }}
      >
        {(secret) => (
          <>
            <TextField field={secret.origin} aria-label={t("server")} placeholder="https://" required />
            <TextField field={secret.header} aria-label={c("name")} required />
            <SecretField field={secret.value} aria-label={t("value")} placeholder={t("value")} />
          </>
        )}
      </ListField>
    </FormPanel>
  );
}
