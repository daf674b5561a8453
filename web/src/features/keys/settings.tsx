import { Checkbox, Paper, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api, at, changedMeanwhile } from "@/api/client";
import type { CredentialSpec, CredentialView } from "@/api/schema";
import { probedFeatures, useProviders, useProviderTexts } from "@/features/providers/catalogue";
import { type Field, type Fields, fieldsOf, makeField } from "@/form/field";
import { FormPanel } from "@/form/frames";
import { MoneyField, MultiField, NumberField, TagsField, TextField } from "@/form/inputs";
import { Row } from "@/form/layout";
import { difference } from "@/form/patch";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { useKeyTexts } from "./texts";

type Settings = Omit<CredentialSpec, "secret" | "admin_secret" | "base_url" | "binding" | "zone" | "api">;

const hour = 3600;

/** Prices the probes of a key, and checks all that is not secret about it. */
export const estimate = (gatewayId: string, { secret: _, admin_secret: __, ...body }: CredentialSpec) =>
  answer(api.POST("/gateways/{id}/credentials/estimate", { ...at(gatewayId), body }));

/** What a stored key would be made from, but for its secrets. */
export function specOf(key: CredentialView, version = key.active_version): CredentialSpec {
  const { base_url, binding, zone, api } = key.versions?.[version - 1] ?? {};
  const { provider, alias, models, features, price_as, probe_budget_usd, rollback_window_sec } = key;
  return {
    provider,
    alias,
    base_url,
    binding,
    zone,
    api,
    models,
    features,
    price_as,
    probe_budget_usd,
    rollback_window_sec,
  };
}

/** What to verify, and the consent to pay for it. The operator's keys have no gateway, and so no estimate. */
export function ProbeFields({
  fields,
  spec,
  gatewayId,
}: {
  fields: Fields<Settings>;
  spec: CredentialSpec;
  gatewayId?: string;
}) {
  const c = useCommon();
  const t = useKeyTexts();
  const words = useProviderTexts();
  const format = useFormat();
  const offered = useProviders().find(spec.provider);
  const { provider, alias, base_url, binding, models, features, price_as } = spec;
  const [asked] = useDebouncedValue(
    JSON.stringify({ provider, alias, base_url, binding, models, features, price_as }),
    150,
  );
  const { data: quote } = useQuery({
    queryKey: ["estimate", gatewayId, asked],
    queryFn: () => estimate(gatewayId as string, JSON.parse(asked)),
    enabled: Boolean(gatewayId),
    placeholderData: keepPreviousData,
    meta: { fixed: true },
  });
  const budget = fields.probe_budget_usd;
  const [consents, setConsents] = useState(budget.value !== undefined);
  const suggested = Math.ceil(Math.max(0.05, 4 * (quote?.max_usd ?? 0)) * 100) / 100;
  return (
    <>
      <TagsField
        field={fields.models}
        label={t("models")}
        description={t("modelsHint")}
        suggestions={offered?.models}
      />
      <MultiField
        field={fields.features}
        label={t("features")}
        options={words.options("feature", offered?.features.filter((name) => name !== "text") ?? probedFeatures)}
        placeholder={c("none")}
      />
      <Paper p="md" bg="var(--sunken)" bd="1px solid var(--line)" radius="md">
        <Stack gap="sm">
          <Checkbox
            label={t("consent")}
            description={t("consentHint")}
            checked={consents}
            onChange={({ target }) => {
              setConsents(target.checked);
              budget.set(target.checked ? suggested : undefined);
            }}
          />
          <Stack gap="sm" pl={32}>
            {quote && (
              <Text size="sm" fw={500} role="status">
                {t("estimate", { count: quote.probes.length, amount: format.usd(quote.max_usd) })}.{" "}
                {quote.probes.some(({ unpriced }) => unpriced) && t("unpriced")}
              </Text>
            )}
            {consents && (
              <MoneyField
                field={budget}
                short
                label={t("probeBudget")}
                description={(budget.value ?? 0) < (quote?.max_usd ?? 0) ? t("tooSmall") : t("probeBudgetHint")}
                required
              />
            )}
          </Stack>
        </Stack>
      </Paper>
    </>
  );
}

export function RollbackField({ field }: { field: Field<number> }) {
  const t = useKeyTexts();
  return (
    <NumberField
      field={field}
      short
      label={t("rollbackWindow")}
      description={t("rollbackHint")}
      scale={hour}
      unit={t("hours")}
      placeholder="0"
    />
  );
}

/** A map as a list of `name=value`. */
const asPairs = ({ path, value, errors, set }: Field<Record<string, string>>) => {
  const pairs = value && Object.entries(value).map((pair) => pair.join("="));
  return makeField(path, pairs, errors, (change) => {
    const changed = change(pairs)?.map((pair) => [...pair.split("="), ""].slice(0, 2).map((part) => part.trim()));
    set(changed && Object.fromEntries(changed));
  });
};

export function UpkeepFields({
  fields,
  ofOperator,
  sandbox,
}: {
  fields: Fields<Settings>;
  ofOperator: boolean;
  sandbox: boolean;
}) {
  const c = useCommon();
  const t = useKeyTexts();
  const quota = fieldsOf(fields.quota);
  return (
    <>
      {ofOperator && <TagsField field={fields.tenants} label={t("tenants")} placeholder={c("all")} />}
      <TagsField field={asPairs(fields.price_as)} label={t("priceAs")} description={t("priceAsHint")} />
      <Row>
        <NumberField
          field={fields.max_age_sec}
          label={t("maxAge")}
          scale={24 * hour}
          unit={t("days")}
          placeholder={c("never")}
        />
        <NumberField
          field={fields.recheck_interval_sec}
          label={t("recheck")}
          scale={hour}
          unit={t("hours")}
          placeholder="6"
        />
      </Row>
      <Row>
        <NumberField field={quota.requests_per_minute} label={t("requestQuota")} />
        <NumberField field={quota.tokens_per_minute} label={t("tokenQuota")} />
      </Row>
      <Row>
        <TextField field={fields.environment} label={t("environment")} />
        <TextField field={fields.description} label={t("description")} />
      </Row>
      {sandbox && <MoneyField field={fields.sandbox_budget_usd} label={t("sandbox")} description={t("sandboxHint")} />}
    </>
  );
}

export function SettingsPanel({ credential }: { credential: CredentialView }) {
  const t = useKeyTexts();
  // Every check raises a key's revision, so the settings that are to change are compared in its place.
  const form = useForm<Settings>(credential, async (_, { revision: __, ...body }) => {
    const theirs = difference(credential, await answer(api.GET("/credentials/{id}", at(credential.id))));
    if (Object.keys(body).some((name) => name in theirs)) throw changedMeanwhile();
    return api.PATCH("/credentials/{id}", { ...at(credential.id), body });
  });
  return (
    <FormPanel title={t("settings")} form={form} of={credential}>
      <ProbeFields
        fields={form.fields}
        spec={{ ...form.value, provider: credential.provider }}
        gatewayId={credential.gateway_id}
      />
      <RollbackField field={form.fields.rollback_window_sec} />
      <UpkeepFields fields={form.fields} ofOperator={!credential.gateway_id} sandbox={!credential.in_production} />
    </FormPanel>
  );
}
