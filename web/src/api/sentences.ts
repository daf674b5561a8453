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
