import type { Sentences } from "@/i18n/wording";

/** What the server says beside an error's code, where the code says too little by itself. */
export const refusals: Sentences = {
  "This gateway has no %s key with the alias %.64q.": [
    "Dieses Gateway hat für $1 keinen Schlüssel mit dem Alias $2.",
    "Deze gateway heeft voor $1 geen sleutel met de alias $2.",
  ],
  "The %s's allow-list does not include the %s %.255q.": [
    "$3 ($2) steht nicht auf der Zulassungsliste ($1).",
    "$3 ($2) staat niet op de toelatingslijst ($1).",
  ],
  "The zone of the %s key %q is %s for this model, and %s.": [
    "Der Schlüssel $2 für $1 hat bei diesem Modell die Zone $3, die hier nicht erlaubt ist.",
    "De sleutel $2 voor $1 heeft bij dit model de zone $3, die hier niet is toegestaan.",
  ],
  "The provider did not answer within this gateway's timeout_ms.": [
    "Der Anbieter hat nicht innerhalb des Zeitlimits dieses Gateways geantwortet.",
    "De provider antwoordde niet binnen de time-out van deze gateway.",
    "The provider did not answer within this gateway's timeout.",
  ],
  "A budget applies to this call, and the %s model %q has no price. %s": [
    "Wählen Sie ein anderes Modell, oder lassen Sie $2 ($1) in den Einstellungen einen Preis geben.",
    "Kies een ander model, of laat $2 ($1) in de instellingen een prijs geven.",
    "Choose another model, or have $2 ($1) given a price in the settings.",
  ],
  "The %s's %s budget of %s USD is spent.": ["Das #2 #1 von #3 USD ist aufgebraucht.", "Het #2 #1 van #3 USD is op."],
  "This call could cost up to %s USD, and the %s's %s budget has %s USD left.": [
    "Dieser Aufruf könnte bis zu #1 USD kosten; vom #3 #2 sind noch #4 USD übrig.",
    "Deze aanroep kan tot #1 USD kosten, en van het #3 #2 is nog #4 USD over.",
  ],
  "This call could cost up to %s USD, and the %s's %s budget has %s USD left. An output limit (max_tokens) of %d would fit.":
    [
      "Dieser Aufruf könnte bis zu #1 USD kosten; vom #3 #2 sind noch #4 USD übrig. Eine Ausgabegrenze von $5 Tokens würde passen.",
      "Deze aanroep kan tot #1 USD kosten, en van het #3 #2 is nog #4 USD over. Een uitvoerlimiet van $5 tokens zou passen.",
      "This call could cost up to $1 USD, and the $2's $3 budget has $4 USD left. An output limit of $5 tokens would fit.",
    ],
  "Calls in flight hold the rest of the %s's budget. Retry shortly.": [
    "Laufende Aufrufe belegen den Rest des Budgets #1. Versuchen Sie es gleich noch einmal.",
    "Lopende aanroepen houden de rest van het budget #1 vast. Probeer het zo opnieuw.",
  ],
  "The %s's limit of %d calls at once is reached.": [
    "Das Limit #1 von $2 gleichzeitigen Aufrufen ist erreicht.",
    "De limiet #1 van $2 gelijktijdige aanroepen is bereikt.",
  ],
  "The %s's limit of %d requests in %s is reached.": [
    "Das Limit #1 von $2 Anfragen in $3 ist erreicht.",
    "De limiet #1 van $2 verzoeken in $3 is bereikt.",
  ],
  "The %s's limit of %d tokens in %s is reached.": [
    "Das Limit #1 von $2 Tokens in $3 ist erreicht.",
    "De limiet #1 van $2 tokens in $3 is bereikt.",
  ],
  "Calls in flight hold the rest of the %s's limit of %d tokens in %s. Retry shortly.": [
    "Laufende Aufrufe belegen den Rest des Limits #1 von $2 Tokens in $3.",
    "Lopende aanroepen houden de rest van de limiet #1 van $2 tokens in $3 vast.",
  ],
  "This call's input and output limit come to more than the %s's limit of %d tokens in %s. Lower max_tokens or shorten the prompt.":
    [
      "Eingabe und Ausgabegrenze übersteigen zusammen das Limit #1 von $2 Tokens in $3. Senken Sie die Ausgabegrenze oder kürzen Sie den Prompt.",
      "Invoer en uitvoerlimiet zijn samen meer dan de limiet #1 van $2 tokens in $3. Verlaag de uitvoerlimiet of kort de prompt in.",
      "The input and the output limit come to more than the $1's limit of $2 tokens in $3. Lower the output limit or shorten the prompt.",
    ],
  "The request is larger than this gateway's max_request_bytes of %d.": [
    "Dieses Gateway erlaubt unter „Größte Anfrage“ $1 Bytes.",
    "Deze gateway staat onder ‘Grootste verzoek’ $1 bytes toe.",
    "This gateway's “Largest request” is $1 bytes.",
  ],
  "The provider's answer is larger than this gateway's max_response_bytes of %d.": [
    "Dieses Gateway erlaubt unter „Größte Antwort“ $1 Bytes.",
    "Deze gateway staat onder ‘Grootste antwoord’ $1 bytes toe.",
    "This gateway's “Largest answer” is $1 bytes.",
  ],
  "The %s key %q has the confidence %s, and %s is required. %s": [
    "Der Schlüssel $2 für $1 erreicht das „Mindestvertrauen“ des Profils nicht. Erlauben Sie kostenpflichtige Proben; die höchste Stufe braucht auch einen Admin-Schlüssel.",
    "De sleutel $2 voor $1 haalt het ‘Minimaal vertrouwen’ van het profiel niet. Sta betaalde tests toe; het hoogste niveau vraagt ook een beheerderssleutel.",
    "The $1 key $2 is below the profile's “Least confidence”. Allow billable probes; the highest level also needs an admin key.",
  ],
  "The %s key %q is not verified for %s. List it in the credential's models and features, and consent to probes with probe_budget_usd.":
    [
      "Der Schlüssel $2 für $1 ist für $3 nicht geprüft. Tragen Sie das bei seinen Modellen und Funktionen ein und erlauben Sie kostenpflichtige Proben.",
      "De sleutel $2 voor $1 is niet geverifieerd voor $3. Zet dat bij zijn modellen en functies, en sta betaalde tests toe.",
      "The $1 key $2 is not verified for $3. List that in its models and features, and allow billable probes.",
    ],
  "%s It holds an image, a file, audio or token ids, which cannot be inspected for personal data. %s": [
    "Bilder, Dateien und Audio lassen sich nicht auf personenbezogene Daten prüfen und werden hier nicht gesendet.",
    "Afbeeldingen, bestanden en audio zijn niet op persoonsgegevens te controleren en worden hier niet verzonden.",
    "Images, files and audio cannot be inspected for personal data, so they are not sent here.",
  ],
  "The request is larger than %d MiB.": [
    "Auf einmal lässt sich höchstens $1 MiB senden.",
    "Er kan hoogstens $1 MiB tegelijk worden verzonden.",
    "At most $1 MiB can be sent at once.",
  ],
  "a %s with this %s exists already": [
    "Ein Eintrag mit diesem Wert ($2) existiert bereits.",
    "Er bestaat al een item met deze waarde ($2).",
  ],
  "the object has changed since this revision was read": [
    "Jemand anderes hat es inzwischen geändert.",
    "Iemand anders heeft het intussen gewijzigd.",
    "Someone else has changed it in the meantime.",
  ],
  "the config file declares this object; change it there": [
    "Es ist in der Konfigurationsdatei festgelegt. Ändern Sie es dort.",
    "Het staat in het configuratiebestand. Wijzig het daar.",
  ],
  "someone else is changing this; try again": [
    "Jemand anderes ändert es gerade. Versuchen Sie es erneut.",
    "Iemand anders wijzigt het op dit moment. Probeer het opnieuw.",
  ],
  "users, groups or admin tokens still have this role": [
    "Benutzer, Gruppen oder Admin-Tokens haben diese Rolle noch.",
    "Gebruikers, groepen of beheertokens hebben deze rol nog.",
  ],
  "this is the last administrator; appoint another first": [
    "Das ist der letzte Administrator. Ernennen Sie zuerst einen weiteren.",
    "Dit is de laatste beheerder. Wijs eerst een andere aan.",
  ],
  "there can be at most %d destinations": [
    "Es kann höchstens $1 Ziele geben.",
    "Er kunnen hoogstens $1 bestemmingen zijn.",
  ],
  "the tenant has as many connections as it can; delete one first": [
    "Mehr Verbindungen sind nicht möglich. Löschen Sie zuerst eine.",
    "Meer verbindingen zijn niet mogelijk. Verwijder er eerst een.",
  ],
  "the chat is still being answered; stop that, or wait": [
    "Der Chat wird noch beantwortet. Brechen Sie das ab oder warten Sie.",
    "De chat wordt nog beantwoord. Stop dat, of wacht.",
  ],
  "a chat holds at most %d messages; begin another": [
    "Ein Chat fasst höchstens $1 Nachrichten. Beginnen Sie einen neuen.",
    "Een chat bevat hoogstens $1 berichten. Begin een nieuwe.",
  ],
  "you have %d runs that have not ended; wait for one, or cancel it": [
    "Sie haben $1 offene Läufe. Warten Sie auf einen oder brechen Sie ihn ab.",
    "U hebt $1 lopende uitvoeringen. Wacht op een ervan, of annuleer die.",
  ],
};
