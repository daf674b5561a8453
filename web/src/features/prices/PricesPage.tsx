import { Button, Group } from "@mantine/core";
import { Upload } from "lucide-react";
import { useState } from "react";
import { answer, api } from "@/api/client";
import { asFile, csvBody } from "@/api/files";
import { useList } from "@/api/queries";
import type { ReportPrice } from "@/api/schema";
import { useSession } from "@/app/session";
import { useProviders } from "@/features/providers/catalogue";
import { ExportMenu } from "@/features/reports/parts";
import { useScope } from "@/features/tenants/scope";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { confirm } from "@/ui/confirm";
import { DataTable } from "@/ui/DataTable";
import { Filter, SearchBox, useNoMatch } from "@/ui/filters";
import { openOverlay } from "@/ui/overlay";
import { AddButton, Card, Page } from "@/ui/Page";
import { Dim, FromFile, Inline, Named, Status } from "@/ui/values";
import { ImportPanel } from "./ImportPanel";
import { PricePanel } from "./PricePanel";
import { usePriceTexts } from "./texts";

const otherUnits = ["image", "audio_minute", "characters"] as const;

export default function PricesPage() {
  const c = useCommon();
  const t = usePriceTexts();
  const format = useFormat();
  const providers = useProviders();
  const { tenant_id, platform, control } = useScope("platform.manage");
  const edits = useSession().may(platform ? "platform.manage" : "budgets.manage");
  const [q, search] = useState<string>();
  const [provider, setProvider] = useState<string>();
  const [source, setSource] = useState<ReportPrice["source"]>();
  const list = useList("/prices", { query: { tenant_id, q, provider, source, limit: 25 } });

  const edit = (price?: ReportPrice) =>
    openOverlay(<PricePanel tenantId={tenant_id} price={price} readOnly={!edits} />);
  const upload = (file: File, replace: boolean, dry_run: boolean) =>
    answer(api.POST("/prices/import", { params: { query: { tenant_id, replace, dry_run } }, ...csvBody(file) }));
  const remove = ({ provider, model }: ReportPrice) =>
    confirm({
      title: t("removeTitle", { name: model }),
      message: t("removeHint"),
      label: c("remove"),
      action: () => api.DELETE("/prices", { params: { query: { tenant_id, provider, model } } }),
    });
  const rate = (key: "input" | "output" | "cache_read") => ({
    title: t(`rate.${key}`),
    numeric: true,
    minor: key === "cache_read" || undefined,
    cell: (price: ReportPrice) => {
      if (price[key] !== undefined) return format.exactUsd(price[key]);
      const unit = key === "input" && otherUnits.find((unit) => price[unit] !== undefined);
      return unit ? <Named name={format.exactUsd(price[unit] ?? 0)} detail={t(`rate.${unit}`)} /> : <Dim />;
    },
  });
  return (
    <Page
      title={t("title")}
      description={t("intro")}
      actions={
        <>
          {control}
          {edits && <AddButton onClick={() => edit()}>{t("new")}</AddButton>}
        </>
      }
    >
      <Group gap="xs">
        <SearchBox label={t("search")} onSearch={search} />
        <Filter
          label={c("provider")}
          all={t("allProviders")}
          options={providers.options}
          value={provider}
          onChange={setProvider}
        />
        <Filter<ReportPrice["source"]>
          label={t("source")}
          all={t("allSources")}
          options={t.options("source", ["catalogue", "operator", "tenant"])}
          value={source}
          onChange={setSource}
        />
        <Group gap="xs" ml={{ sm: "auto" }}>
          {edits && (
            <Button
              variant="default"
              leftSection={<Upload />}
              onClick={() => openOverlay(<ImportPanel hint={t("importHint")} upload={upload} previews />)}
            >
              {t("import")}
            </Button>
          )}
          <ExportMenu
            formats={["csv", "csv_semicolon"]}
            fetch={(format) => api.GET("/prices/export", { params: { query: { tenant_id, format } }, ...asFile })}
          />
        </Group>
      </Group>
      <Card>
        <DataTable<ReportPrice>
          label={t("title")}
          list={list}
          rowKey={({ provider, model }) => `${provider}/${model}`}
          onOpen={edit}
          empty={useNoMatch()}
          columns={[
            {
              title: c("model"),
              cell: (price) => <Named name={price.model} detail={providers.title(price.provider)} />,
            },
            {
              title: t("source"),
              minor: true,
              cell: (price) =>
                price.source === "catalogue" ? (
                  <Dim>{t("source.catalogue")}</Dim>
                ) : (
                  <Inline>
                    <Status tone="info">{t(`source.${price.source}`)}</Status> <FromFile of={price} />
                  </Inline>
                ),
            },
            rate("input"),
            rate("output"),
            rate("cache_read"),
          ]}
          menu={(price) => ({
            name: price.model,
            actions: [
              edits &&
                price.source === (platform ? "operator" : "tenant") &&
                !price.managed_by && { label: c("remove"), danger: true, run: () => remove(price) },
            ],
          })}
        />
      </Card>
    </Page>
  );
}
