import { useErrorTexts } from "@/api/errors";
import { defineTexts } from "@/i18n";
import { useWording } from "@/i18n/wording";
import { Notice } from "@/ui/notices";
import { failures } from "./sentences";

const useT = defineTexts("failures", {
  "code.rejected": ["A step was rejected.", "Ein Schritt wurde abgelehnt.", "Een stap is afgewezen."],
  "code.expired": ["An approval has expired.", "Eine Freigabe ist verfallen.", "Een goedkeuring is verlopen."],
  "code.no_approver": ["Nobody can approve.", "Niemand kann freigeben.", "Niemand kan goedkeuren."],
  "code.not_a_number": [
    "A condition needs numbers.",
    "Eine Bedingung braucht Zahlen.",
    "Een voorwaarde heeft getallen nodig.",
  ],
  "code.not_a_list": ["A loop has no list.", "Einer Schleife fehlt die Liste.", "Een lus heeft geen lijst."],
  "code.not_json": [
    "A step did not return JSON.",
    "Ein Schritt hat kein JSON geliefert.",
    "Een stap gaf geen JSON terug.",
  ],
  "code.too_large": [
    "The run has grown too large.",
    "Der Lauf ist zu groß geworden.",
    "De uitvoering is te groot geworden.",
  ],
  "code.invalid_value": [
    "A value cannot be used there.",
    "Ein Wert ist dort nicht verwendbar.",
    "Een waarde is daar niet bruikbaar.",
  ],
  "code.missing_value": ["A value is missing.", "Ein Wert fehlt.", "Er ontbreekt een waarde."],
  "code.http_error": ["An HTTP step has failed.", "Ein HTTP-Schritt ist fehlgeschlagen.", "Een HTTP-stap is mislukt."],
  "code.answer_cut_short": [
    "An answer is incomplete.",
    "Eine Antwort ist unvollständig.",
    "Een antwoord is onvolledig.",
  ],
  "code.content_filter": [
    "An answer was withheld.",
    "Eine Antwort wurde zurückgehalten.",
    "Een antwoord is achtergehouden.",
  ],
});

/** Why a run has failed: by a code of its own, or by that of a call which the gateway refused. */
export function Failure({ code, message }: { code: string; message: string }) {
  const title = useT().of("code", code, useErrorTexts().of("code", code, ""));
  return (
    <Notice tone="bad" title={title}>
      {useWording(failures)(message)}
    </Notice>
  );
}
