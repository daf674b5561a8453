import { refusals } from "@/api/sentences";
import type { Sentences } from "@/i18n/wording";

/** What the server says of a run that has failed. */
export const failures: Sentences = {
  ...refusals,
  "The step was rejected.": [
    "Der Lauf ist deshalb beendet.",
    "De uitvoering is daarom beëindigd.",
    "So the run has ended.",
  ],
  "Nobody decided in time.": ["Niemand hat rechtzeitig entschieden.", "Niemand heeft op tijd beslist."],
  "The workflow is not shared with the approver, or the approver is disabled.": [
    "Der Workflow ist nicht mit der freigebenden Person geteilt, oder ihr Konto ist gesperrt.",
    "De workflow is niet gedeeld met de goedkeurder, of diens account is uitgeschakeld.",
  ],
  "%.40q and %.40q are not both numbers.": [
    "$1 und $2 sind nicht beides Zahlen.",
    "$1 en $2 zijn niet allebei getallen.",
  ],
  "The loop needs a list, or a text with an item on each line.": [
    "Sie braucht eine Liste oder einen Text mit einem Eintrag je Zeile.",
    "De lus heeft een lijst nodig, of een tekst met één item per regel.",
  ],
  "The list has %d items, and a loop takes at most %d.": [
    "Die Liste hat $1 Einträge; eine Schleife nimmt höchstens $2.",
    "De lijst heeft $1 items; een lus neemt er hoogstens $2.",
  ],
  "%s answered with the status %d.": ["$1 hat mit dem Status $2 geantwortet.", "$1 antwoordde met de status $2."],
  "The call to %s failed: %v.": ["Der Aufruf von $1 ist gescheitert: $2.", "De aanroep van $1 is mislukt: $2."],
  "The answer is not JSON.": [
    "Verlangen Sie JSON in den Anweisungen oder der Nachricht des Schritts.",
    "Vraag om JSON in de instructies of het bericht van de stap.",
    "Ask for JSON in the step's instructions or message.",
  ],
  "The agent does not exist, or is not shared with you.": [
    "Den Agenten gibt es nicht, oder er ist nicht mit Ihnen geteilt.",
    "De agent bestaat niet, of is niet met u gedeeld.",
  ],
  "The answer was cut short by the output limit or the cost cap.": [
    "Die Höchstzahl der Tokens oder die Kostengrenze hat sie abgeschnitten.",
    "Het maximale aantal tokens of de kostenlimiet heeft het afgebroken.",
  ],
  "The provider's filter withheld the answer.": [
    "Der Filter des Anbieters hat eingegriffen.",
    "Het filter van de provider heeft ingegrepen.",
  ],
  "There is no %.60q in {{%.200s}}.": ["In {{$2}} fehlt $1.", "In {{$2}} ontbreekt $1."],
};

/** Why a schedule has started no run. */
export const misses: Sentences = {
  "the user is disabled": ["Das Konto war gesperrt.", "Het account was uitgeschakeld."],
  "the workflow is no longer shared with you": [
    "Der Workflow war nicht mehr mit Ihnen geteilt.",
    "De workflow was niet meer met u gedeeld.",
  ],
  "the workflow has a newer version; look at it, and set the schedule again": [
    "Der Workflow hat eine neuere Version. Sehen Sie sie an, und speichern Sie den Zeitplan erneut.",
    "De workflow heeft een nieuwere versie. Bekijk die en sla het schema opnieuw op.",
  ],
  "you have %d runs that have not ended; wait for one, or cancel it": [
    "Sie haben $1 Läufe, die nicht beendet sind. Warten Sie auf einen, oder brechen Sie ihn ab.",
    "U hebt $1 uitvoeringen die niet zijn beëindigd. Wacht op een ervan of annuleer die.",
  ],
};
