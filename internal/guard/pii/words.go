package pii

import (
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// role is a set of things that a word says about its neighbours.
type role uint64

const (
	cueIBAN role = 1 << iota
	cueCard
	cuePhone
	cueID
	cueBirth
	cueIP
	cueAddress
	cuePostcode
	cueName
	cuePassword
	cueReference // what follows identifies a thing, not a person
	filler       // may stand between a cue and its value
	month
	weekday
	keyPrefix
	streetAfter   // Berliner Straße 5
	streetEnglish // 5 Baker Street
	streetBefore  // rue de la Paix
	streetLead    // Am Markt 5
	postBox
	unit
	compass
	placeJoint // Frankfurt am Main
	country
	title
	particle
	article
	legalForm
	product
	keyword

	cues = cueIBAN | cueCard | cuePhone | cueID | cueBirth | cueIP | cueAddress | cuePostcode | cueName | cuePassword
)

// roleWords lists the words of each role in German, Dutch and English. Case is ignored.
//
//nolint:misspell // not English
var roleWords = map[role]string{
	cueIBAN: `iban konto kontonummer bankverbindung rekening rekeningnummer bankrekening`,
	cueCard: `card cards creditcard cardnumber cc ccn pan visa mastercard amex maestro kreditkarte kreditkartennummer
		karte kartennummer firmenkarte creditcardnummer kaart kaartnummer betaalkaart`,
	cuePhone: `tel telefon telefonnummer telefonisch telefax fax faxnummer fon ruf rufen rufnummer rückruf rückrufnummer anrufen
		durchwahl handy handynummer mobil mobilnummer festnetz erreichbar erreichen erreichst whatsapp sms hotline
		telefoon telefoonnummer mobiel mobiele gsm bel bellen belt terugbellen bereikbaar bereiken
		phone phonenumber telephone mobile cell cellphone mob ph call calling called dial reach contact`,
	cueID: `steuerid idnr steueridentifikationsnummer identifikationsnummer steuernummer steuer sozialversicherungsnummer
		rentenversicherungsnummer versicherungsnummer versichertennummer krankenversichertennummer svnr rvnr kvnr ahv
		ausweis ausweisnummer personalausweis personalausweisnummer reisepass reisepassnummer passnummer führerschein
		führerscheinnummer bsn burgerservicenummer sofinummer rijksregisternummer paspoort paspoortnummer rijbewijs
		rijbewijsnummer identiteitskaart identiteitsbewijs ssn passport taxid tin itin nino`,
	cueBirth: `geboren geb geburtsdatum geburtstag gebdatum geboortedatum geboortedag verjaardag
		born birth birthday birthdate dateofbirth dob`,
	cueIP: `ip ips ipv4 ipv6 ipaddress clientip`,
	cueAddress: `adresse anschrift lieferadresse rechnungsadresse lieferanschrift rechnungsanschrift wohnhaft wohne wohnt wohnen
		wohnort wohnsitz umgezogen adres woonadres afleveradres factuuradres postadres woon woont wonen wonende woonachtig
		gevestigd verhuisd address addresses live lives lived living resides residing located moved shipped shipping deliver delivered delivery`,
	cuePostcode: `plz postleitzahl postcode zip zipcode postal`,
	cueName: `vorname nachname familienname geburtsname ansprechpartner ansprechpartnerin kontoinhaber kontoinhaberin
		voornaam achternaam contactpersoon rekeninghouder firstname lastname surname fullname givenname familyname`,
	cuePassword: `password passwort kennwort wachtwoord passphrase passcode bearer`,
	cueReference: `bestellung bestellnummer auftrag auftragsnummer rechnung rechnungsnummer kundennummer vertragsnummer vorgang
		artikel artikelnummer sendung sendungsnummer seriennummer aktenzeichen referenz blz hrb bestelling bestelnummer
		ordernummer factuur factuurnummer klantnummer kenmerk dossier dossiernummer polisnummer kvk btw zending versie
		order invoice ticket tracking serial reference ref isbn ean sku imei id build version release v rev revision
		section abschnitt ziffer kapitel paragraaf chapter oid timestamp copyright part teil deel page pages seite seiten`,
	filler: `nr no num number nummer is ist lautet luidt was war my mein meine mijn am on op at unter of`,
	month: `januar jänner februar märz april mai juni juli august september oktober november dezember
		januari februari maart mei augustus december january february march may june july october
		jan feb mar mrz mrt apr jun jul aug sep sept okt oct nov dez dec`,
	weekday: `montag dienstag mittwoch donnerstag freitag samstag sonntag maandag dinsdag woensdag donderdag vrijdag zaterdag
		zondag monday tuesday wednesday thursday friday saturday sunday`,
	keyPrefix: `sk rk whsec ghp gho ghu ghs ghr github glpat xoxb xoxp xoxa xoxs xapp hf gsk xai pplx csk fw r8 tgp npm pypi
		dop shpat sg ya29 gocspx hvs dckr lin ntn weir`,
	streetAfter: `straße strasse str weg platz allee gasse ring damm ufer chaussee landstraße markt
		straat laan plein gracht kade singel dijk dreef steenweg utca u tér út rkp tee tie gate terrasse cesta`,
	streetEnglish: `street st avenue ave road rd lane ln drive dr boulevard blvd court ct place pl square sq terrace way close
		crescent circle highway hwy parkway pkwy gardens grove row mews alley trail plaza walk loop pike hill broadway crossing parade quay ridge heights turnpike expressway freeway`,
	streetBefore: `rue avenue boulevard chemin quai impasse via viale piazza corso strada calle avenida avda paseo plaza carrer
		rua travessa praça ul ulica pl plac alameda aleja av avinguda vicolo largo camino rúa place route`,
	streetLead: `am an im in auf zum zur beim bei hinter unter vor aan achter`,
	postBox:    `postfach postbus box`,
	unit:       `apt apartment psc suite ste unit flat floor wohnung whg etage stock top bus app appartement appartamento piano piso`,
	compass:    `n s e w ne nw se sw north south east west`,
	placeJoint: `am an im ob bei der aan den de op bij upon sur la le del di do da nad na en`,
	country: `deutschland germany duitsland österreich austria schweiz switzerland nederland netherlands niederlande belgië
		belgium belgien luxemburg luxembourg usa us uk united england scotland wales ireland canada australia france
		frankreich frankrijk italy italien spain spanien portugal poland polen denmark sweden norway finland
		dänemark schweden norwegen denemarken zweden noorwegen spanje italië oostenrijk zwitserland iceland greenland estonia
		latvia lithuania czech czechia slovakia slovenia croatia hungary romania bulgaria greece cyprus turkey türkei turkije
		ukraine russia morocco marokko tunisia egypt israel india china japan brazil mexico argentina uruguay chile`,
	title: `herr herrn frau hr frl dr prof dipl ing med rer nat jur heer meneer mijnheer mevrouw mevr mw dhr drs ir mr mrs ms mx fam
		tante onkel oom opa oma`,
	particle: `van von vom de der den ten ter te t het in op aan uit zu zur du da di del della dos do la le el al bin ben ibn vd`,
	article: `der die das dem den des ein eine einem einen einer eines zum zur im am beim vom kein keine
		de het een the a an this that`,
	product:   `claude anthropic opus sonnet haiku gemini gemma llama mistral copilot codex grok siri alexa cortana`,
	keyword:   `package import from func def class type var const let return case struct interface enum public private static`,
	legalForm: `gmbh ag kg ohg gbr ug se bv nv vof inc ltd llc llp corp plc`,
}

var wordRoles = func() map[lex.Key]role {
	roles := map[lex.Key]role{}
	for r, words := range roleWords {
		for word := range strings.FieldsSeq(words) {
			roles[lex.KeyOf(word)] |= r
		}
	}
	return roles
}()

func roleOf(t *lex.Token) role {
	if !t.IsAlnum() || t.Shape == lex.Digits {
		return 0
	}
	return wordRoles[t.Key]
}
