package pii_test

import (
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/guard/pii"
)

// unmark returns a text without its ⟦marks⟧, and the spans that they enclosed.
func unmark(marked string, t pii.Type) (text []byte, spans []pii.Span) {
	for i, part := range strings.Split(strings.ReplaceAll(marked, "⟧", "⟦"), "⟦") {
		if i%2 == 1 {
			spans = append(spans, pii.Span{Start: len(text), End: len(text) + len(part), Type: t})
		}
		text = append(text, part...)
	}
	return text, spans
}

// check detects all types in each text, and expects exactly the marked values to be of the given one.
func check(t *testing.T, want pii.Type, texts ...string) {
	t.Helper()
	for _, marked := range texts {
		text, _ := unmark(marked, want)
		var got strings.Builder
		at := 0
		for _, span := range pii.Detect(nil, text, pii.All) {
			if span.Type == want {
				got.WriteString(string(text[at:span.Start]) + "⟦" + string(text[span.Start:span.End]) + "⟧")
				at = span.End
			}
		}
		if got.Write(text[at:]); got.String() != marked {
			t.Errorf("\n got %q\nwant %q", got.String(), marked)
		}
	}
}

func TestEmailAddresses(t *testing.T) {
	check(t, pii.Email,
		"Schreib an ⟦anna.schmidt+news@mail.firma-nord.de⟧.",
		"<⟦j_o'neill@example.co.uk⟧>, [mail](mailto:⟦JAN@EXAMPLE.NL⟧)",
		"⟦jürgen@müller.de⟧;⟦b2@163.com⟧",
		`{"body":"Kontakt:\n⟦eva@example.org⟧\nDanke"}`,
		"⟦piet (at) voorbeeld.nl⟧ of ⟦piet[at]voorbeeld.nl⟧",
		"GET /login?email=⟦a.schmidt77%40example.com⟧&next=1",
		"请联系⟦li@example.cn⟧谢谢",
		"npm i react@18.2.0 icon@2x.png @types/node git@github.com:a/b.git ssh://deploy@host.example",
	)
}

func TestPhoneNumbers(t *testing.T) {
	check(t, pii.Phone,
		"Ruf ⟦+49 (0)30 1234 5678⟧ an, oder ⟦0049 171 2345678⟧.",
		"Zentrale ⟦(030) 123 456-78⟧, abends ⟦0171/2345678⟧",
		"Tel.⟦089 5566894⟧ / ⟦089 5566895⟧",
		"Tel.: ⟦0221\u00a0\u2013\u00a098\u00a076\u00a054⟧",
		"Bel ⟦06-12345679⟧ of ⟦020 559 13 56⟧ 2 keer.",
		"Bel ⟦+31 6 1234 5679⟧ 14:00 uur",
		"Try ⟦(415) 555-0132⟧, ⟦415.555.0133 ext. 12⟧ or ⟦1-800-555-0134x7⟧.",
		"GET /sms?to=⟦%2B4915112345678⟧&next=1",
		"My number is ⟦3837 9216⟧.",
		"naam;telefoon\nJan;⟦612345679⟧",
		`{"phone": "⟦5550132987⟧"}`,
		"Bestellung 0351618190 vom 01.02.2024 10:30, Betrag 1.250.000 Euro",
		"Rufen Sie am 03.04.2025 an. Call us in 2019-2024.",
		"id 1700000000123, x = +52.5200066, 0123456789, ISBN 0-306-40615-2",
		"550e8400-0123-4567-8901-446655440000",
	)
}

func TestIBANs(t *testing.T) {
	check(t, pii.IBAN,
		"Konto ⟦DE89 3704 0044 0532 0130 00⟧ BIC COBADEFFXXX",
		"⟦de89370400440532013000⟧,⟦NL91ABNA0417164300⟧",
		"op ⟦nl91 abna 0417 1643 00⟧ t.n.v.",
		"⟦NL 91 ABNA 0417 1643 00⟧ en ⟦BE68-5390-0754-7034⟧",
		"**⟦DE89\u00a03704\u00a00044\u00a00532\u00a00130\u00a000⟧**",
		"⟦DE89 3704 0044\n0532 0130 00⟧",
		"IBAN: ⟦DE89 3704 0044 0532 0130 01⟧",
		"Charge DE89370400440532013001",
	)
}

func TestCardNumbers(t *testing.T) {
	check(t, pii.CreditCard,
		"Bezahlt mit ⟦4111 1111 1111 1111⟧ 12/27",
		"⟦5555-5555-5555-4444⟧ and ⟦3782 822463 10005⟧",
		"It was ⟦4012888888881881⟧, I think.",
		`{"card_number": "⟦6011111111111117⟧"}`,
		`{"note":"pay with ⟦4111111111111111⟧","n":⟦5555555555554444⟧}`,
		"7\t⟦4111111111111111⟧\t3",
		"Order 4012888888881881 and 4111 1111 1111 1112",
		"const seed = 4012888888881881\nx := []int64{5555555555554444, 0.4111111111111111}",
	)
}

func TestIPAddresses(t *testing.T) {
	check(t, pii.IP,
		`⟦84.112.9.201⟧ - - "GET /" from ⟦91.64.3.7⟧:51234`,
		"Login von ⟦2a02:8108:1140:945::2cf3⟧.",
		"[⟦2a02:8108:1140:945:1:2:3:4⟧]:443",
		"Der Zugriff kam von ⟦192.168.4.17⟧ und ⟦203.0.113.9⟧.",
		"IP: ⟦5.9.10.11⟧",
		"127.0.0.1 0.0.0.0 ::1 255.255.255.0 8.8.8.8 169.254.169.254 84.112.9.0/24 300.1.1.1",
		"version 120.0.60.99, Chrome/120.0.60.1, 4.2.1.3, OID 1.3.6.1.4.1.311",
		"addr := net.ParseIP(\"192.0.2.1\")\nproxy = \"10.0.0.1\"",
		"std::vector at 12:30:45, fa16:3e2b",
	)
}

func TestNationalIDs(t *testing.T) {
	check(t, pii.NationalID,
		"Steuer-ID ⟦86 095 742 719⟧, auch ⟦47036892816⟧ genannt",
		"Versichert unter ⟦65 170839 J 003⟧ und ⟦A123456780⟧.",
		"Ausweis ⟦T220001293⟧, Reisepass Nr. ⟦C01X00T47⟧",
		"Steuernummer: ⟦21/815/08150⟧",
		"Mijn BSN is ⟦111222333⟧, het hare ⟦1234.56.782⟧.",
		"Het burgerservicenummer van mijn zoon is ⟦123 456 782⟧.",
		"⟦85.07.30-033.28⟧ uit Gent",
		"Hers is ⟦536-90-4399⟧. Social security number: ⟦536904398⟧",
		"naam,bsn\nJan,⟦111222333⟧\nEva,⟦123456782⟧",
		"Bestelling 111222333, Rechnung 47036892816, 47036892817, 000-12-3456, 65 170839 J 004",
	)
}

func TestDatesOfBirthNeedACue(t *testing.T) {
	check(t, pii.DateOfBirth,
		"geb. am ⟦03.05.1980⟧ in Köln, eingestellt am 01.06.2020",
		"Sie wurde am ⟦3. März 1980⟧ in Köln geboren.",
		"geboren te Utrecht op ⟦12 mei 1975⟧",
		"Born on ⟦May 3rd, 1980⟧; DOB: ⟦05/03/80⟧; born the ⟦3rd of May 1980⟧",
		`{"date_of_birth": "⟦1980-05-03⟧T00:00:00Z", "created": "2020-01-01"}`,
		"| Name | Geburtsdatum | Eintritt |\n|---|---|---|\n| Eva | ⟦1.2.1990⟧ | 1.3.2020 |",
		"naam,geboortedatum,\rEva,⟦1-2-1990⟧,\r\rJan,⟦29344⟧,",
		"Eva Lang (*⟦01.02.1990⟧)",
		"Der Termin ist am 03.05.2025.",
	)
}

func TestAddressesAreFoundWhole(t *testing.T) {
	check(t, pii.Address,
		"Bitte an ⟦Hauptstraße 12a, 10115 Berlin⟧ liefern.",
		"Eva Lang\n⟦Berliner Str. 5\r\n60311 Frankfurt am Main\r\nDeutschland⟧\r\nTel. 069 123456",
		"address = ⟦Hauptstraße 5, 10115 Berlin⟧",
		"Sitz: ⟦Karl-Marx-Allee 90 - D-10243 Berlin⟧",
		"Wir sind ⟦An der Alster 72 in 20099 Hamburg⟧ zu finden.",
		"in der ⟦Goethestrasse 3-5⟧ gibt es",
		"ich wohne in der ⟦lindenstraße 4, 50674 köln⟧ seit mai",
		"⟦Postfach 10 20 30, 44135 Dortmund⟧",
		"naar ⟦Van Baerlestraat 12-III, 1071 AW Amsterdam⟧ sturen",
		"⟦Burgemeester de Withstraat 7 B\n5211AB 's-Hertogenbosch⟧",
		"op ⟦Laan van Meerdervoort 55, 2517 AG Den Haag⟧.",
		"aan de ⟦Kerkstraat 1 te Alphen aan den Rijn⟧ is",
		"Postcode ⟦3511 LX⟧, huisnummer ⟦12⟧, vroeger ⟦2e Jan Steenstraat 14⟧",
		"wohnhaft ⟦Am Alten Bahnhof 3 b, 60327 Frankfurt a. M⟧., ledig",
		"id,street,zip,city\n1,⟦Am Hang 4⟧,⟦10115⟧,Berlin\n2,⟦5 Elm Ct⟧,⟦62704⟧,Springfield",
		"at ⟦1600 Pennsylvania Avenue NW, Washington, DC 20500⟧ today",
		"⟦Flat 3, 221B Baker Street\nLondon NW1 6XE⟧",
		"⟦350 5th Ave., Suite 400, New York, NY 10118-0110⟧",
		"⟦P.O. Box 12, Austin, TX 78701⟧",
		"⟦12 rue de la Paix, 75002 Paris⟧ and ⟦Via della Scala 5, 50123 Firenze⟧",
		`{"to":"⟦Hauptstra\u00dfe 12\n10115 Berlin⟧"}`,
		"Arbeitsplatz 3 kostet 10000 Euro. Käufer 1, Bahnsteig 3, Bundesstraße 11, Anlage 2, Monitoring 5, RFC 4648, RFC 1421.",
		"Copyright 2009,2010 The Go Authors. It has 2048 MB Speicher.",
	)
}

func TestSecrets(t *testing.T) {
	// Put together here, so that scanners of repositories do not take them for real ones.
	const random = "q7Zr2LmX9vKd4TbW8nYc3HsJ6pGf5RaE1uNo"
	check(t, pii.Secret,
		"Use ⟦sk-"+"proj-"+random+"⟧ or ⟦gh"+"p_"+random+"⟧.",
		"⟦AK"+"IA2E0A8F3B244C9986⟧ ⟦AI"+"za"+random[:35]+"⟧ ⟦xox"+"b-1234567890-"+random+"⟧",
		"Cookie: ⟦eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0."+random+"⟧;",
		"curl -H 'Authorization: Bearer ⟦"+random+"⟧' x",
		"Authorization: Basic ⟦dXNlcjpodW50ZXIyMg==⟧",
		"⟦-----BEGIN RSA PRIV"+"ATE KEY-----\n"+random+random+"\n-----END RSA PRIV"+"ATE KEY-----⟧\n",
		`"⟦-----BEGIN PRIV`+`ATE KEY-----\n`+random+random+`⟧ (cut off)`,
		"postgres://app:⟦s3cr@t⟧@db.internal:5432/app",
		"DB_PASSWORD=⟦supergeheim⟧\nAPI_KEY=⟦"+random+"⟧",
		"SECRET_KEY_BASE=⟦"+random+"⟧\nIMAGE_BASE="+random[1:],
		`{"password": "⟦correct-horse⟧", "clientSecret":"⟦`+random+`⟧"}`,
		"Server=db;Password=⟦Xy7!pq⟧;Database=app",
		"<password>⟦Geheim123⟧</password> https://hooks.slack"+".com/services/⟦T01/B02/"+random+"⟧",
		"**Passwort:** ⟦Sommer2024!⟧",
		"Mijn wachtwoord is ⟦Welkom01⟧, dacht ik.",
		"password = os.Getenv(\"PASSWORD\")\nuser.password = newPassword\ntoken := next2()\n",
		"password: string\npassword: ${DB_PASSWORD}\napi_key: \"your-api-key-here\"\nhttps://user:password@host/",
		"The password is required. max_token: 4096, sk-learn-is-a-library-for-python",
	)
}

func TestAGeneratedSecretIsFoundWholeWhateverMarksItHas(t *testing.T) {
	check(t, pii.Secret,
		`  "password": "⟦hunter2\"x9Z⟧",`,
		`log: "{\"password\": \"⟦hunter2⟧\"}"`,
		`"password": "⟦%aB3x9!kLq⟧"`,
		"postgres://app:⟦%40bc123xyZ⟧@db/app",
		"DB_PASSWORD=⟦aB3(x9!kLq⟧\nMAIL_PASSWORD=⟦Winter.Sonne24⟧\nFTP_PASS=⟦&k3Jx9aQ2⟧",
		"AWS_SECRET_ACCESS_KEY=⟦/q7Zr2LmX9vKd4TbW8nYc3Hs/J6pGf5RaE1uNo0b⟧\n",
		"DB_PASSWORD=/run/secrets/db1\nAPP_CREDENTIALS=/etc/keys/project-4f9a1c07be52-483920.json\nPASSWORD=env.get(\"K1\")\n",
		`password = "%DB_PASS_01%"; password = "%1$s"; postgres://app:%s@db/app`,
	)
}

func TestAPasswordMayBeginWithABracketThatItDoesNotClose(t *testing.T) {
	check(t, pii.Secret,
		"DB_PASSWORD=⟦(aB3x9!kLq⟧\nFTP_PASS=⟦[k3Jx9aQ2⟧\npassword: ⟦{Winter24⟧",
		`{"password": "⟦(Sommer2024⟧"}`,
		"Mein Passwort lautet ⟦(Herbst24!⟧ und geht nicht.",
		"The password is (base64 encoded) here.\npassword: (sha256)\npassword = (part1 + part2)\npassword = [hash1(\n",
		`{"password": "(see step 2)", "db_password": "{{vault_pw1}}", "passwd": {"type1":`,
	)
}

func TestAQuoteInsideAPasswordDoesNotEndIt(t *testing.T) {
	check(t, pii.Secret,
		"DB_PASSWORD=⟦aB3x9k'Lq7⟧\nMein Passwort lautet ⟦Som'!mer24⟧.",
		"password: '⟦it''s9xQ2⟧'",
		`{"password":"⟦hunter2"x9Z⟧","user":"a"}`, // as JSON reads once it is decoded
		"'postgres://app:⟦k3J'x9aQ⟧@db/app'",
		"curl -d 'password=⟦aB3x9kLq⟧' -H 'Accept: x'; f('password=⟦Winter24⟧','b')",
	)
}

func TestPasswordsInCommandsAreFound(t *testing.T) {
	check(t, pii.Secret,
		"az login --password ⟦aB3x9kLq⟧ --tenant a",
		"CREATE USER app WITH PASSWORD '⟦k3Jx9aQ2⟧';",
		"DB_PASSWORD=⟦aB3(x9kLq⟧ # production",
		"login --password $PW1 --password --sha256 --password-stdin; --password string; PASSWORD '%s'",
	)
}

func TestValuesFoundByACueAreFoundAgainWithoutIt(t *testing.T) {
	check(t, pii.NationalID, "Dossier ⟦111222333⟧ hoort erbij.\n\nBSN: ⟦111222333⟧, niet 1112223334")
	check(t, pii.Secret, "Login mit ⟦Sommer2024!⟧ geht nicht. Passwort: ⟦Sommer2024!⟧")
	check(t, pii.DateOfBirth, "geboren am ⟦3.5.1980⟧. Am ⟦3.5.1980⟧ schneite es.")
}

func TestAFieldThatIsAssignedToAPasswordIsNone(t *testing.T) {
	check(t, pii.Secret, "PASSWORD=args.password2\nDB_PASSWORD=self.pw1\nDB_PASS=process.env.S3_PASS\nFTP_PASSWORD=⟦winter.sonne24⟧")
}

func TestPasswordsInTheSyntaxOfCommonToolsAreFound(t *testing.T) {
	check(t, pii.Secret,
		"mysql -u root -p⟦SecretWord⟧ shop\nmysqldump -p'⟦k3Jx9aQ2⟧' shop",
		"curl -s -u ada:⟦aB3x9kLq⟧ https://x.example\ncurl --user 'ada:⟦Winter24⟧' x",
		"CREATE USER a IDENTIFIED BY '⟦k3Jx9aQ2⟧'; ALTER USER a IDENTIFIED WITH caching_sha2_password BY '⟦Winter24⟧';",
		"define( 'DB_PASSWORD', '⟦k3Jx9aQ2⟧' );\nos.getenv(\"DB_PASSWORD\", \"⟦Winter24⟧\")",
		"db_password: str = \"⟦k3Jx9aQ2⟧\"\nENV DB_PASSWORD ⟦Winter24⟧\n",
		"- name: DB_PASSWORD\n  value: ⟦k3Jx9aQ2⟧\n",
		`[{"name":"DB_PASSWORD","value":"⟦Winter24⟧"}, {"name": "password", "value": "⟦k3Jx9aQ2⟧"}]`,

		"mysql -u root -p shop2024\nmysql -p$DB_PW1 -p<password>\ndocker run --name mysql -p3306:3306 x\nfind /var/lib/mysql -printf x\nmysql x | tar -pXvf123",
		"curl -u ada:$TOKEN_1 x; docker run -u 1000:100000 x\nIDENTIFIED BY '${PW1}'; ORDER BY column12; identified by 'sha256'",
		"fields = ('password', 'address2')\ndefine('DB_PASSWORD', secret2);\npassword: str = hashed2\nENV DB_PASSWORD ${PW1}\n",
		"- name: DB_PASSWORD\n  valueFrom: secret12\n<input name=\"password\" value=\"{{pw1}}\">",
	)
}
