import type { Edge, Node } from "@xyflow/react";
import type { WorkflowStep } from "@/api/schema";
import { type Field, fieldsOf, itemsOf } from "@/form/field";

/** A position in a list of steps. */
export type Slot = { list: Field<WorkflowStep[]>; index: number };

/** A step, with the references that it may use. */
export type Placed = Slot & { field: Field<WorkflowStep>; reach: string[] };

const card = { width: 232, height: 56 };
const plus = { width: 26, height: 26 };
const column = card.width + 32;
const gap = 18;
const labelRoom = 34;

function widthOf(steps: WorkflowStep[] | null | undefined): number {
  const widths = (steps ?? []).map((step) => {
    if (step.kind === "condition") return widthOf(step.then) + widthOf(step.else);
    return step.kind === "for_each" ? widthOf(step.then) + 24 : column;
  });
  return Math.max(column, ...widths);
}

/** The references that a step adds for those after it. A loop keeps its own steps to itself. */
const offered = (step: WorkflowStep): string[] => [
  `steps.${step.name}`,
  ...(step.kind === "condition" ? [...(step.then ?? []), ...(step.else ?? [])].flatMap(offered) : []),
];

type Source = { id: string; label?: string };

/** Draws the steps from top to bottom, with a place to add one before and after each. The nodes are in reading order. */
export function layOut(steps: Field<WorkflowStep[]>, inputs: string[], words: { yes: string; no: string }) {
  const nodes: Node[] = [];
  const edges: Edge[] = [];
  const placed = new Map<string, Placed>();

  function put(type: string, id: string, data: Node["data"], x: number, y: number, from: Source[]) {
    const size = type === "slot" ? plus : card;
    nodes.push({ id, type, data, position: { x: x - size.width / 2, y }, ...size });
    for (const { id: source, label } of from) edges.push({ id: `${source}>${id}`, source, target: id, label });
    return y + size.height + gap;
  }

  function draw(list: Field<WorkflowStep[]>, x: number, top: number, entry: Source[], before: string[]) {
    let [y, from, reach] = [top, entry, before];
    const slot = (index: number) => {
      const id = `${list.path}+${index}`;
      y = put("slot", id, { list, index }, x, y, from);
      from = [{ id }];
    };
    for (const [index, field] of itemsOf(list).entries()) {
      const [step, parts, id] = [field.value as WorkflowStep, fieldsOf(field), field.path];
      slot(index);
      placed.set(id, { list, index, field, reach });
      y = put("step", id, { field }, x, y, from);
      from = [{ id }];
      if (step.kind === "condition") {
        const yes = draw(parts.then, x - widthOf(step.else) / 2, y + labelRoom, [{ id, label: words.yes }], reach);
        const no = draw(parts.else, x + widthOf(step.then) / 2, y + labelRoom, [{ id, label: words.no }], reach);
        [y, from] = [Math.max(yes.y, no.y) + gap, [...yes.from, ...no.from]];
      } else if (step.kind === "for_each") {
        const body = draw(parts.then, x, y, from, [...reach, "item", "index"]);
        const [width, frameTop] = [widthOf(step.then), y - gap - card.height / 2];
        const position = { x: x - width / 2, y: frameTop };
        nodes.push({
          id: `${id}:frame`,
          type: "frame",
          data: {},
          position,
          width,
          height: body.y - frameTop,
          zIndex: -1,
        });
        [y, from] = [body.y + gap, body.from];
      }
      reach = [...reach, ...offered(step)];
    }
    slot(list.value?.length ?? 0);
    return { y, from };
  }

  const reach = [...inputs.map((name) => `inputs.${name}`), "run.date", "run.id"];
  const mistaken = [...steps.errors.keys()].some((path) => !path.startsWith(steps.path));
  draw(steps, 0, put("start", "start", { inputs, mistaken }, 0, 0, []), [{ id: "start" }], reach);
  return { nodes, edges, placed };
}
