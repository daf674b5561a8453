import createClient from "openapi-fetch";
import type { ErrorDetail, paths } from "./schema";

/** A refusal by the server, or with the code `network` the lack of any answer. */
export class ApiError extends Error {
  readonly code: string;
  readonly fields: NonNullable<ErrorDetail["fields"]>;

  constructor(
    readonly status: number,
    detail: ErrorDetail,
  ) {
    super(detail.message);
    this.code = detail.code;
    this.fields = detail.fields ?? [];
  }
}

const unreachable = (status: number) => new ApiError(status, { code: "network", message: "" });

/** Is `fetch`, but throws an ApiError for anything other than success. */
export async function send(request: Request): Promise<Response> {
  const response = await fetch(request).catch((cause) => {
    throw request.signal.aborted ? cause : unreachable(0);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined); // a proxy's error page is not JSON
  throw body?.error ? new ApiError(response.status, body.error) : unreachable(response.status);
}

export const base = "/admin/v1";

export const api = createClient<paths>({
  baseUrl: base,
  fetch: send,
  querySerializer: { array: { style: "form", explode: false } },
});

/** The parameters of a route whose path holds only an id. */
export const at = (id: string) => ({ params: { path: { id } } });

/** The body of an answer. It is always there, because `send` throws otherwise. */
export const answer = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;

/** Serves the routes under /auth, which need no session. */
export const auth = createClient<paths>({ baseUrl: "/admin", fetch: send });

/** The server's refusal of a stale revision, for forms that have to look for such a change themselves. */
export const changedMeanwhile = () =>
  new ApiError(409, { code: "conflict", message: "the object has changed since this revision was read" });
