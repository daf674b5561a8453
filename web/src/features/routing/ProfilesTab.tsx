import { Layers } from "lucide-react";
import { api, at } from "@/api/client";
import { useList } from "@/api/queries";
import type { Profile } from "@/api/schema";
import { useSession } from "@/app/session";
import { useGateway } from "@/features/gateways/gateway";
import { useKeyTexts } from "@/features/keys/texts";
import { endpoints, probedFeatures, useProviderTexts } from "@/features/providers/catalogue";
import { FormPanel } from "@/form/frames";
import { MultiField, SelectField, TagsField, TextField } from "@/form/inputs";
import { ListField, Row } from "@/form/layout";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { confirm } from "@/ui/confirm";
import { DataTable } from "@/ui/DataTable";
import { openOverlay } from "@/ui/overlay";
import { AddButton, Section } from "@/ui/Page";
import { Inline, Named, Tag } from "@/ui/values";
import { CandidateFields, Chain } from "./candidates";
import { Tester } from "./Tester";
import { useRoutingTexts } from "./texts";

export default function ProfilesTab() {
  const c = useCommon();
  const t = useRoutingTexts();
  const words = useProviderTexts();
  const manages = useSession().may("gateways.manage");
  const gateway = useGateway();
  const list = useList("/gateways/{id}/profiles", { path: { id: gateway.id } });
  const edit = (profile?: Profile) => openOverlay(<ProfilePanel gatewayId={gateway.id} profile={profile} />);
  const remove = ({ id, name }: Profile) =>
    confirm({
      title: t("deleteTitle", { name }),
      message: t("deleteProfileHint"),
      label: c("delete"),
      action: () => api.DELETE("/profiles/{id}", at(id)),
    });
  const needs = ({ features, regions }: Profile) => [
    ...(features ?? []).map((name) => words.of("feature", name)),
    ...(regions ?? []).map((name) => words.of("zone", name)),
  ];
  return (
    <>
      <Section
        title={t("profiles")}
        description={t("profilesIntro")}
        flush
        actions={manages && <AddButton onClick={() => edit()}>{t("newProfile")}</AddButton>}
      >
        <DataTable
          label={t("profiles")}
          list={list}
          onOpen={edit}
          empty={{ icon: Layers, title: t("noProfiles"), description: t("noProfilesHint") }}
          columns={[
            {
              title: c("name"),
              cell: (p) => <Named name={p.name} of={p} detail={p.endpoint} />,
            },
            { title: t("candidates"), cell: (p) => <Chain candidates={p.candidates} /> },
            {
              title: t("needs"),
              minor: true,
              cell: (p) => (
                <Inline>
                  {needs(p).map((need) => (
                    <Tag key={need}>{need}</Tag>
                  ))}
                </Inline>
              ),
            },
          ]}
          menu={(p) => ({
            name: p.name,
            actions:
              manages && !p.managed_by
                ? [
                    { label: c("edit"), run: () => edit(p) },
                    { label: c("delete"), danger: true, run: () => remove(p) },
                  ]
                : [],
          })}
        />
      </Section>
      {list.items?.[0] && <Tester gatewayId={gateway.id} models={list.items.map(({ name }) => name)} />}
    </>
  );
}

function ProfilePanel({ gatewayId, profile }: { gatewayId: string; profile?: Profile }) {
  const c = useCommon();
  const t = useRoutingTexts();
  const words = useProviderTexts();
  const { may } = useSession();
  const form = useForm<Profile>(profile ?? { candidates: [{}] }, (body, patch) =>
    profile
      ? api.PATCH("/profiles/{id}", { ...at(profile.id), body: patch })
      : api.POST("/gateways/{id}/profiles", { ...at(gatewayId), body }),
  );
  const keyTexts = useKeyTexts();
  const f = form.fields;
  return (
    <FormPanel title={profile?.name ?? t("newProfile")} form={form} of={profile} readOnly={!may("gateways.manage")}>
      <Row>
        <TextField field={f.name} label={c("name")} placeholder="support-chat" required data-autofocus />
        <SelectField field={f.endpoint} label={t("endpoint")} options={endpoints} fallback="chat" />
      </Row>
      <ListField
        field={f.candidates}
        label={t("candidates")}
        description={t("candidatesHint")}
        addLabel={t("addCandidate")}
        blank={{}}
        ordered
      >
        {(fields) => <CandidateFields fields={fields} gatewayId={gatewayId} />}
      </ListField>
      <MultiField
        field={f.features}
        label={t("needs")}
        options={words.options("feature", probedFeatures)}
        placeholder={c("none")}
      />
      <TagsField field={f.regions} label={t("regions")} suggestions={["eu"]} placeholder={c("all")} />
      <Row>
        <SelectField
          field={f.min_confidence}
          label={keyTexts("minConfidence")}
          placeholder={t("any")}
          options={words.options("confidence", ["shallow", "runtime_only", "deep"])}
        />
        <SelectField
          field={f.usage_mode}
          label={t("minUsage")}
          placeholder={t("any")}
          options={words.options("usage", ["gateway_metered", "partial", "provider_reported"])}
        />
      </Row>
    </FormPanel>
  );
}
