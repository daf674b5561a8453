import { ActionIcon, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { ArrowDown } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { useGet } from "@/api/queries";
import type { ChatQuestion } from "@/api/schema";
import { ErrorNotice, Notice, useAction } from "@/ui/notices";
import { TextLink } from "@/ui/Page";
import { Status } from "@/ui/values";
import { Composer } from "./Composer";
import classes from "./chat.module.css";
import type { Conversation, Setting } from "./conversation";
import { History } from "./History";
import { type Actions, Messages } from "./Messages";
import { ReviewNotice, useReview } from "./review";
import { useChatTexts } from "./texts";
import { type Choice, useChoice } from "./useChoice";

interface Props {
  title: string;
  setting: Setting;
  conversation: Conversation;
  /** Who is to answer first. */
  initial?: Choice;
  temporary?: boolean;
  viewer?: boolean;
  /** Go in the header. */
  tools?: ReactNode;
}

/** A chat's header, messages and composer. */
export function ChatView({ title, setting, conversation, initial, temporary, viewer, tools }: Props) {
  const t = useChatTexts();
  useDocumentTitle(`${title} · Weir`);
  const { messages } = conversation;
  const projectId = setting.project_id ?? "";
  const { data: project, error: noProject } = useGet(
    "/projects/{id}",
    { path: { id: projectId } },
    { enabled: Boolean(projectId) },
  );
  const gatewayId = viewer ? undefined : projectId ? project?.gateway_id : setting.gateway_id;
  const last = messages.at(-1);
  const { choice, pickers, ready, error, nothingOffered } = useChoice(gatewayId, project, last ?? initial);
  const { reviewed, checkTold } = useReview(gatewayId);
  const barred = Boolean(temporary && reviewed);
  const ask = (question: ChatQuestion) => checkTold().then(() => conversation.ask({ ...choice, ...question }));
  const running = last?.state === "running";
  const scroller = useRef<HTMLElement>(null);
  const [away, setAway] = useState(false);
  const toEnd = () => scroller.current?.scrollTo({ top: 0 }); // it scrolls from its end

  const act = useAction((action: () => Promise<unknown> | undefined) => Promise.resolve(action()));
  const latest = useRef({ conversation, ask, run: act.mutate });
  latest.current = { conversation, ask, run: act.mutate };
  const actions = useMemo<Actions>(
    () => ({
      replace({ id, role, files }, text) {
        const { ask, run } = latest.current;
        const file_ids = role === "user" ? files?.flatMap((file) => file.id ?? []) : undefined;
        run(() => ask({ replaces: id, text, file_ids }));
      },
      showBranch: (id) => latest.current.run(() => latest.current.conversation.showBranch?.(id)),
    }),
    [],
  );

  return (
    <div className={classes.page}>
      <History />
      <div className={classes.chat} data-empty={!messages.length || undefined}>
        <header className={classes.header}>
          <Title order={1}>{title}</Title>
          {project && (
            <TextLink to="/projects/$id" params={{ id: project.id }}>
              {project.name}
            </TextLink>
          )}
          {project?.level && project.level !== "open" && <Status tone="good">{t(`level.${project.level}`)}</Status>}
          <div>{tools}</div>
        </header>
        <section
          ref={scroller}
          className={classes.scroller}
          aria-label={t("messages")}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          tabIndex={0}
          onScroll={(event) => setAway(event.currentTarget.scrollTop < -200)}
        >
          {messages.length ? (
            <Messages messages={messages} actions={viewer ? undefined : actions} busy={running} />
          ) : (
            <div className={classes.welcome}>
              <h2>{t("welcome")}</h2>
              <p>
                {t(barred ? "noTemporary" : temporary ? "temporaryHint" : project ? "projectHint" : "welcomeHint")}{" "}
                {reviewed === false && !temporary && t("privateHint")}
              </p>
            </div>
          )}
        </section>
        <div className={classes.foot}>
          {away && (
            <ActionIcon variant="default" radius="xl" className={classes.toEnd} aria-label={t("toEnd")} onClick={toEnd}>
              <ArrowDown />
            </ActionIcon>
          )}
          <span role="status" className={classes.unseen}>
            {last?.state && t(running ? "answering" : "answered")}
          </span>
          {viewer && <Notice>{t("readOnly")}</Notice>}
          {noProject ? <Notice tone="warn">{t("projectGone")}</Notice> : <ErrorNotice error={error} />}
          {nothingOffered && <Notice tone="warn">{t("nothingOffered")}</Notice>}
          <ReviewNotice gatewayId={gatewayId} />
          {!viewer && (
            <Composer
              placeholder={t(choice.draw ? "describePicture" : "askAnything")}
              takesFiles={!temporary && !choice.draw}
              temporary={temporary}
              ready={ready && !barred}
              running={running}
              onSend={(text, file_ids) => ask({ text, file_ids }).then(toEnd)}
              onStop={() => act.mutate(conversation.stop)}
            >
              {pickers}
            </Composer>
          )}
        </div>
      </div>
    </div>
  );
}
