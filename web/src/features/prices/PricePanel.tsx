import { SimpleGrid, Title } from "@mantine/core";
import { ApiError, api, changedMeanwhile } from "@/api/client";
import { get } from "@/api/queries";
import type { PriceEntry, ReportPrice } from "@/api/schema";
import { useProviders } from "@/features/providers/catalogue";
import { FormPanel } from "@/form/frames";
import { MoneyField, NumberField, SelectField, TextField } from "@/form/inputs";
import { Folded, Row } from "@/form/layout";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { Notice } from "@/ui/notices";
import { usePriceTexts } from "./texts";

const text = ["input", "output", "cache_read", "cache_write"] as const;
const otherTokens = ["cache_write_1h", "audio_input", "audio_output", "image_input", "image_output"] as const;
const units = ["image", "audio_minute", "characters", "web_search", "file_search", "code_session"] as const;

interface Props {
  /** None for the operator's. */
  tenantId: string | undefined;
  price?: ReportPrice;
  readOnly: boolean;
}

export function PricePanel({ tenantId, price, readOnly }: Props) {
  const c = useCommon();
  const t = usePriceTexts();
  const providers = useProviders();
  const { source, version: _, conditional, managed_by, ...entry }: Partial<ReportPrice> = price ?? {};
  const owner = tenantId ? "tenant" : "operator";
  const own = source === owner;
  const form = useForm<PriceEntry>(entry, async (body) => {
    // A price has no revision and is replaced whole, so it is read again first.
    const { provider, model } = body;
    const query = { tenant_id: tenantId, source: owner, provider, q: model, limit: 1000 } as const;
    const stored = (await get("/prices", { query })).items?.find(
      (each) => each.model.toLowerCase() === model.toLowerCase(),
    );
    if (stored && !price)
      throw new ApiError(409, { code: "conflict", message: "", fields: [{ field: "model", message: t("taken") }] });
    if (JSON.stringify(stored) !== JSON.stringify(own ? price : undefined)) throw changedMeanwhile();
    return api.PUT("/prices", { params: { query: { tenant_id: tenantId } }, body });
  });
  const f = form.fields;
  const rates = (keys: readonly (typeof text | typeof otherTokens | typeof units)[number][]) => (
    <SimpleGrid cols={2}>
      {keys.map((key) => (
        <MoneyField key={key} field={f[key]} label={t(`rate.${key}`)} />
      ))}
    </SimpleGrid>
  );
  return (
    <FormPanel
      title={price ? `${providers.title(price.provider)} · ${price.model}` : t("new")}
      submitLabel={c("save")}
      form={form}
      of={own ? { managed_by } : undefined}
      readOnly={readOnly}
    >
      {price && !own && !readOnly && <Notice>{t("overrides")}</Notice>}
      {conditional && <Notice tone="warn">{t("conditional")}</Notice>}
      {!price && (
        <Row>
          <SelectField field={f.provider} label={c("provider")} options={providers.options} required data-autofocus />
          <TextField field={f.model} label={c("model")} required />
        </Row>
      )}
      <Title order={3}>{t("perMillion")}</Title>
      {rates(text)}
      <Folded label={t("otherRates")} open={[...otherTokens, ...units].some((key) => price?.[key] !== undefined)}>
        {rates(otherTokens)}
        <Title order={3}>{t("perUnit")}</Title>
        {rates(units)}
      </Folded>
      <Folded>
        <NumberField field={f.batch_percent} label={t("batch")} placeholder="50" unit="%" />
        <Row>
          <NumberField field={f.context_window} label={t("contextWindow")} />
          <NumberField field={f.max_output_tokens} label={t("maxOutput")} />
        </Row>
      </Folded>
    </FormPanel>
  );
}
