import "@xyflow/react/dist/base.css";

import { Menu } from "@mantine/core";
import {
  Background,
  Controls,
  type Edge,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useInternalNode,
  useReactFlow,
  useStore,
} from "@xyflow/react";
import { type LucideIcon, Play, Plus } from "lucide-react";
import { createContext, type FocusEvent, type ReactNode, use, useEffect } from "react";
import type { WorkflowStep } from "@/api/schema";
import type { Field } from "@/form/field";
import type { Slot } from "./layout";
import { icons, type Kind, kinds } from "./steps";
import { useWorkflowTexts } from "./texts";
import classes from "./workflows.module.css";

interface Controller {
  selected: string;
  select: (id: string) => void;
  /** Absent if the user may only read. */
  add?: (slot: Slot, kind: Kind) => void;
}

const Context = createContext<Controller>({ selected: "", select() {} });

/** Gives a node its two ends, and brings it into view when the keyboard reaches it. */
function Joined({ node, children }: { node: NodeProps; children: ReactNode }) {
  const { setCenter, getZoom } = useReactFlow();
  const reveal = ({ target, currentTarget }: FocusEvent) => {
    if (!currentTarget.contains(target) || !target.matches(":focus-visible")) return;
    setCenter(node.positionAbsoluteX + (node.width ?? 0) / 2, node.positionAbsoluteY, { zoom: getZoom() });
  };
  return (
    <div className={classes.joined} onFocusCapture={reveal}>
      <Handle type="target" position={Position.Top} isConnectable={false} />
      {children}
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </div>
  );
}

function Tile(props: { node: NodeProps; icon: LucideIcon; title: string; detail: string; mistaken?: boolean }) {
  const { selected, select } = use(Context);
  return (
    <Joined node={props.node}>
      <button
        type="button"
        className={classes.tile}
        aria-pressed={selected === props.node.id}
        data-mistaken={props.mistaken || undefined}
        onClick={() => select(props.node.id)}
      >
        <props.icon />
        <span>
          <strong>{props.title}</strong> <small>{props.detail}</small>
        </span>
      </button>
    </Joined>
  );
}

function StartNode(node: NodeProps<Node<{ inputs: string[]; mistaken: boolean }>>) {
  const t = useWorkflowTexts();
  return (
    <Tile
      node={node}
      icon={Play}
      title={t("start")}
      detail={node.data.inputs.join(", ") || t("noInputs")}
      mistaken={node.data.mistaken}
    />
  );
}

function StepNode(node: NodeProps<Node<{ field: Field<WorkflowStep> }>>) {
  const t = useWorkflowTexts();
  const { path, errors, value } = node.data.field;
  const step = value as WorkflowStep;
  const detail = [t.of("kind", step.kind), step.model ?? step.url ?? step.value].filter(Boolean).join(" · ");
  const mistaken = [...errors.keys()].some((key) => key.startsWith(`${path}.`));
  return <Tile node={node} icon={icons[step.kind]} title={step.name} detail={detail} mistaken={mistaken} />;
}

function SlotNode(node: NodeProps<Node<Slot>>) {
  const t = useWorkflowTexts();
  const { add } = use(Context);
  const after = node.data.list.value?.[node.data.index - 1]?.name;
  return (
    <Joined node={node}>
      {add ? (
        <Menu position="right">
          <Menu.Target>
            <button
              type="button"
              className={classes.plus}
              aria-label={after ? t("addAfter", { name: after }) : t("addStep")}
            >
              <Plus />
            </button>
          </Menu.Target>
          <Menu.Dropdown>
            {kinds.map((kind) => {
              const Icon = icons[kind];
              return (
                <Menu.Item key={kind} leftSection={<Icon />} onClick={() => add(node.data, kind)}>
                  {t.of("kind", kind)}
                </Menu.Item>
              );
            })}
          </Menu.Dropdown>
        </Menu>
      ) : (
        <div className={classes.through} />
      )}
    </Joined>
  );
}

/** Keeps the diagram's axis in the middle, also when a phone is turned. */
function Centred() {
  const { setViewport, viewportInitialized } = useReactFlow();
  const width = useStore((flow) => flow.width);
  useEffect(() => {
    if (viewportInitialized) setViewport({ x: width / 2, y: 24, zoom: 1 });
  }, [setViewport, viewportInitialized, width]);
  return null;
}

/** Scrolls to the selected step if it is out of view, as a new one may be. */
function Following({ id }: { id: string }) {
  const { getViewport, setViewport } = useReactFlow();
  const room = useStore((flow) => flow.height);
  const node = useInternalNode(id);
  const [top, height] = [node?.internals.positionAbsolute.y, node?.height ?? 0];
  useEffect(() => {
    if (top === undefined || !room) return;
    const { x, y, zoom } = getViewport();
    if (y + top * zoom < 0 || y + (top + height) * zoom > room) setViewport({ x, y: room / 2 - top * zoom, zoom });
  }, [getViewport, setViewport, top, height, room]);
  return null;
}

const nodeTypes = { start: StartNode, step: StepNode, slot: SlotNode, frame: () => <div className={classes.frame} /> };
const edgeLook = { type: "smoothstep", selectable: false, pathOptions: { offset: 4 } };

/** Shows the steps as a diagram. Each node is a button, so the keyboard does all that the mouse does. */
export function Canvas({ nodes, edges, ...controller }: Controller & { nodes: Node[]; edges: Edge[] }) {
  const t = useWorkflowTexts();

  return (
    <Context value={controller}>
      <div className={classes.canvas}>
        <ReactFlow
          aria-label={t("tab.steps")}
          nodes={nodes}
          edges={edges}
          nodeTypes={nodeTypes}
          defaultEdgeOptions={edgeLook}
          nodesDraggable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          panActivationKeyCode={null}
          deleteKeyCode={null}
          zoomOnDoubleClick={false}
          panOnScroll
          minZoom={0.3}
          maxZoom={1.3}
          proOptions={{ hideAttribution: true }}
          ariaLabelConfig={{
            "controls.zoomIn.ariaLabel": t("zoomIn"),
            "controls.zoomOut.ariaLabel": t("zoomOut"),
            "controls.fitView.ariaLabel": t("fit"),
          }}
        >
          <Centred />
          <Following id={controller.selected} />
          <Background gap={20} />
          <Controls showInteractive={false} />
        </ReactFlow>
      </div>
    </Context>
  );
}
