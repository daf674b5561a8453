import { ActionIcon, CloseButton, FileButton, Loader, Textarea, Tooltip } from "@mantine/core";
import { ArrowUp, FileText, Paperclip, Square } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { ApiError, api, at } from "@/api/client";
import { noticeSignOut } from "@/api/queries";
import { useDraft } from "@/app/draft";
import { RefusedFile } from "@/features/projects/RefusedFile";
import { useUnread } from "@/features/projects/unread";
import { uploadFile } from "@/features/projects/upload";
import { useCommon } from "@/i18n/common";
import { ErrorNotice, Notice } from "@/ui/notices";
import classes from "./chat.module.css";
import { useChatTexts } from "./texts";

const mostFiles = 10;

interface Attachment {
  file: File;
  /** Absent while it is being uploaded. */
  id?: string;
  warning?: string;
}

interface Props {
  placeholder: string;
  /** The choice of model, and whatever else goes beside the button. */
  children: ReactNode;
  takesFiles: boolean;
  temporary?: boolean;
  ready: boolean;
  running: boolean;
  onSend: (text: string, fileIds: string[]) => Promise<unknown>;
  onStop: () => void;
}

export function Composer({ placeholder, children, takesFiles, temporary, ready, running, onSend, onStop }: Props) {
  const t = useChatTexts();
  const c = useCommon();
  const unread = useUnread();
  const [text, setText] = useDraft(!temporary);
  const [attachments, setAttachments] = useState<Attachment[]>([]);
  const [error, setError] = useState<Error>();
  const [refused, setRefused] = useState<{ name: string; failure: Error }[]>([]);
  const [sending, setSending] = useState(false);
  const forgetChoice = useRef<() => void>(null);
  const detach = (file: File) => setAttachments((all) => all.filter((other) => other.file !== file));

  function attach(files: File[]) {
    setError(
      files.length + attachments.length > mostFiles ? new Error(t("tooManyFiles", { most: mostFiles })) : undefined,
    );
    setRefused([]);
    forgetChoice.current?.();
    for (const file of files.slice(0, mostFiles - attachments.length)) {
      setAttachments((all) => [...all, { file }]);
      uploadFile(file).then(
        (stored) => {
          const uploaded = { file, id: stored.id, warning: unread(stored) };
          setAttachments((all) => all.map((other) => (other.file === file ? uploaded : other)));
        },
        (failure: Error) => {
          detach(file);
          setRefused((all) => [...all, { name: file.name, failure }]);
        },
      );
    }
  }

  function take(event: { preventDefault: () => void }, { files }: DataTransfer) {
    if (!files.length) return;
    event.preventDefault();
    if (takesFiles) attach([...files]);
  }

  const fileIds = takesFiles ? attachments.flatMap(({ id }) => id ?? []) : [];
  const uploading = attachments.some(({ id }) => !id);
  const sendable = ready && !running && !sending && !uploading && Boolean(text.trim() || fileIds.length);

  async function submit() {
    if (!sendable) return;
    setSending(true);
    setError(undefined);
    setRefused([]);
    try {
      await onSend(text.trim(), fileIds);
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now)); // what was typed meanwhile stays
      setAttachments((all) => all.filter(({ id = "" }) => !fileIds.includes(id)));
    } catch (failure) {
      setError(failure as Error);
      noticeSignOut(failure as Error);
    }
    setSending(false);
  }

  return (
    <form
      className={classes.composer}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => take(event, event.dataTransfer)}
    >
      <ErrorNotice error={error} />
      {takesFiles && error instanceof ApiError && error.status === 413 && <Notice>{t("attachInstead")}</Notice>}
      {refused.map(({ name, failure }) => (
        <RefusedFile key={name} name={name} failure={failure} />
      ))}
      {attachments.map(
        ({ file, id, warning }) =>
          warning && (
            <Notice key={id} tone="warn">
              {file.name}: {warning}
            </Notice>
          ),
      )}
      <div className={classes.box}>
        {takesFiles && attachments.length > 0 && (
          <div className={classes.bar}>
            {attachments.map(({ file, id }) => (
              <span key={id ?? file.name} className={classes.chip}>
                {id ? <FileText /> : <Loader size={14} color="gray" />}
                <span>{file.name}</span>
                <CloseButton
                  size="xs"
                  aria-label={`${c("remove")}: ${file.name}`}
                  onClick={() => {
                    detach(file);
                    if (id) api.DELETE("/files/{id}", at(id)).catch(() => {}); // or it is swept within a day
                  }}
                />
              </span>
            ))}
          </div>
        )}
        <Textarea
          autoFocus
          autosize
          variant="unstyled"
          maxRows={12}
          aria-label={t("message")}
          placeholder={placeholder}
          value={text}
          onChange={(event) => setText(event.target.value)}
          // Office puts a picture of copied text beside the text.
          onPaste={(event) => event.clipboardData.getData("text/plain") || take(event, event.clipboardData)}
          onKeyDown={(event) => {
            const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || !hasKeyboard) return;
            event.preventDefault();
            submit();
          }}
        />
        <div className={classes.bar}>
          {takesFiles && (
            <FileButton multiple resetRef={forgetChoice} onChange={attach}>
              {(props) => (
                <Tooltip label={t("attach")}>
                  <ActionIcon aria-label={t("attach")} {...props}>
                    <Paperclip />
                  </ActionIcon>
                </Tooltip>
              )}
            </FileButton>
          )}
          {children}
          {running ? (
            <ActionIcon
              key="stop"
              variant="default"
              radius="xl"
              size={32}
              ml="auto"
              aria-label={t("stop")}
              onClick={onStop}
            >
              <Square fill="currentColor" />
            </ActionIcon>
          ) : (
            <ActionIcon
              key="send"
              type="submit"
              variant="filled"
              color="blue"
              radius="xl"
              size={32}
              ml="auto"
              aria-label={t("send")}
              disabled={!sendable}
            >
              <ArrowUp />
            </ActionIcon>
          )}
        </div>
      </div>
    </form>
  );
}
