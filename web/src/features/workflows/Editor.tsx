import { ActionIcon, Group, Stack, Title } from "@mantine/core";
import { ArrowDown, ArrowUp, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { api, at } from "@/api/client";
import type { Workflow, WorkflowStep } from "@/api/schema";
import { type Fields, moved, removeItem } from "@/form/field";
import { SettingsForm } from "@/form/frames";
import { MoneyField, SelectField, SwitchField, TagsField, TextField } from "@/form/inputs";
import { ListField, Lock } from "@/form/layout";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { Canvas } from "./Canvas";
import { layOut, type Placed, type Slot } from "./layout";
import { usePlaceOf } from "./places";
import { StepFields } from "./StepFields";
import { type Kind, newStep } from "./steps";
import { useWorkflowTexts } from "./texts";
import classes from "./workflows.module.css";

const inputTypes = ["text", "number", "boolean", "date", "choice", "list"] as const;

export default function Editor({ workflow }: { workflow: Workflow }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const form = useForm<Workflow>(workflow, (_, body) => api.PATCH("/workflows/{id}", { ...at(workflow.id), body }));
  const [selected, setSelected] = useState("start");
  const inspector = useRef<HTMLElement>(null);
  const names = (form.value.inputs ?? []).flatMap(({ name }) => name ?? []);
  const { nodes, edges, placed } = layOut(form.fields.steps, names, { yes: c("yes"), no: c("no") });
  const step = placed.get(selected);
  const placeOf = usePlaceOf(placed);
  const edits = workflow.role !== "viewer";

  const select = (id: string) => {
    setSelected(id);
    inspector.current?.focus();
  };
  const add = ({ list, index }: Slot, kind: Kind) => {
    list.update((steps = []) => steps.toSpliced(index, 0, newStep(kind, form.value.steps)));
    select(`${list.path}[${index}]`);
  };
  return (
    <SettingsForm form={form} placeOf={placeOf}>
      <div className={classes.editor}>
        <Canvas
          nodes={nodes}
          edges={edges}
          selected={step ? selected : "start"}
          select={select}
          add={edits ? add : undefined}
        />
        {/* Locked fields take no focus, so a keyboard needs the pane itself to scroll it. */}
        <section className={classes.inspector} aria-label={t("details")} tabIndex={edits ? -1 : 0} ref={inspector}>
          <Lock when={!edits}>
            {step ? (
              <Stack key={selected}>
                <StepHeading step={step} select={select} />
                <StepFields step={step} workflow={workflow} />
              </Stack>
            ) : (
              <StartFields fields={form.fields} />
            )}
          </Lock>
        </section>
      </div>
    </SettingsForm>
  );
}

function StepHeading({ step: { list, index, field }, select }: { step: Placed; select: (id: string) => void }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const move = (to: number) => {
    list.update((steps = []) => moved(steps, index, to));
    select(`${list.path}[${to}]`);
  };
  const remove = () => {
    removeItem(list, index);
    select("start");
  };
  return (
    <Group gap={4}>
      <Title order={2} flex={1}>
        {t.of("kind", (field.value as WorkflowStep).kind)}
      </Title>
      <ActionIcon aria-label={c("moveUp")} bg="none" disabled={index === 0} onClick={() => move(index - 1)}>
        <ArrowUp />
      </ActionIcon>
      <ActionIcon
        aria-label={c("moveDown")}
        bg="none"
        disabled={index + 1 === list.value?.length}
        onClick={() => move(index + 1)}
      >
        <ArrowDown />
      </ActionIcon>
      <ActionIcon aria-label={t("removeStep")} onClick={remove}>
        <Trash2 />
      </ActionIcon>
    </Group>
  );
}

function StartFields({ fields }: { fields: Fields<Workflow> }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  return (
    <Stack>
      <Title order={2}>{t("start")}</Title>
      <MoneyField field={fields.cost_cap_usd} label={t("cap")} description={t("capHint")} placeholder={c("noLimit")} />
      <ListField field={fields.inputs} label={t("inputs")} addLabel={t("addInput")} blank={{ name: "", type: "text" }}>
        {(input) => (
          <Stack gap={6} className={classes.input}>
            <Group gap={6} grow align="start">
              <TextField field={input.name} aria-label={c("name")} placeholder={c("name")} required />
              <SelectField field={input.type} aria-label={c("type")} options={t.options("type", inputTypes)} />
            </Group>
            <TextField field={input.label} aria-label={t("label")} placeholder={t("label")} />
            {input.type.value === "choice" && <TagsField field={input.choices} aria-label={t("choices")} />}
            <SwitchField field={input.optional} label={t("optional")} />
          </Stack>
        )}
      </ListField>
    </Stack>
  );
}
