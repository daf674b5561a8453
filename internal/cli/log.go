package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/evidence"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
	"github.com/weir-gateway/weir/internal/vault"
)

type logCommands struct {
	Export logExportCommand `cmd:"" help:"Write the sealed log to standard output, as JSON Lines that end in a signed checkpoint."`
	Verify logVerifyCommand `cmd:"" help:"Check the store, or an export. Exit 0 only if it is intact."`
	Rekey  logRekeyCommand  `cmd:"" help:"Replace the key that signs the log, and print the new public key."`
}

// openArchive opens the store, and the vault too if there is a master key.
func (f *storeFlags) openArchive(ctx context.Context) (a evidence.Archive, err error) {
	url, err := f.databaseURL()
	if url == "" && err == nil {
		err = f.requireData()
	}
	if err != nil {
		return a, err
	}
	var demoKey vault.Secret
	if url == "" && holds(f.Data, demoFile) {
		d, err := openDemo(f.Data)
		if err != nil {
			return a, err
		}
		demoKey = vault.NewSecret(d.MasterKey)
	}
	masters, err := masterKeys(demoKey)
	if err != nil && !errors.Is(err, errNoMasterKey) {
		return a, err
	}
	if a.DB, err = store.Open(ctx, url, f.Data); err != nil || masters == nil {
		return a, err
	}
	if a.Vault, err = vault.Open(ctx, a.DB, masters...); err != nil {
		return a, errors.Join(err, a.DB.Close())
	}
	return a, nil
}

// findTenant takes a slug or an id. For nil it returns the zero tenant.
func findTenant(ctx context.Context, db *store.DB, given *string) (*tenancy.Tenant, error) {
	if given == nil {
		return new(tenancy.Tenant), nil
	}
	name := store.Clean(*given)
	if name == "" { // as from a script's unset variable, which must not hand one tenant the log of all
		return nil, errors.New("--tenant is empty")
	}
	return tenancy.Tenants.Find(ctx, db.Platform(""), store.Where{}.And("slug = ? OR id = ?", name, name))
}

type logExportCommand struct {
	storeFlags
	Tenant   *string `placeholder:"SLUG" help:"Only this tenant, by slug or id."`
	From     string  `placeholder:"DATE" help:"First month or day, in the tenant's time zone, or an RFC 3339 time."`
	To       string  `placeholder:"DATE" help:"Last month or day, or the time before which to stop."`
	Payloads bool    `help:"Add prompts, answers and callers' details, those of users' chats included. The audit trail notes this."`
}

func (c *logExportCommand) Run(ctx context.Context, term console) error {
	archive, err := c.openArchive(ctx)
	if err != nil {
		return err
	}
	defer archive.DB.Close()
	tenant, err := findTenant(ctx, archive.DB, c.Tenant)
	if err != nil {
		return err
	}
	order := evidence.Order{Payloads: c.Payloads, Private: c.Payloads}
	if order.Extent, err = evidence.Period(c.From, c.To, tenant.Location()); err != nil {
		return err
	}
	if order.TenantID = tenant.ID; c.Payloads && archive.Vault != nil {
		if err := order.Witness(ctx, archive.DB.Platform("command_line")); err != nil {
			return err
		}
	}
	if err := c.catchUp(ctx, archive, term.err); err != nil {
		return err
	}
	v, err := (&evidence.Sealer{Archive: archive}).Export(ctx, term.out, order)
	if err != nil {
		return err
	}
	if v.Unsigned > 0 {
		fmt.Fprintf(term.err, "The %d newest entries are left out, since they are not signed yet. Start Weir, or set WEIR_MASTER_KEY.\n", v.Unsigned)
	}
	return broken(v)
}

// catchUp comes before an export, and says if that will lack calls.
func (f *storeFlags) catchUp(ctx context.Context, archive evidence.Archive, messages io.Writer) error {
	whole, err := f.emptyJournal(ctx, archive, messages)
	if err == nil && !whole {
		fmt.Fprintln(messages, "The newest calls are left out, since they are still in the journal. Weir moves them to the log when it runs.")
	}
	return err
}

// emptyJournal sees the calls that have ended into the database, and reports whether all got there.
func (f *storeFlags) emptyJournal(ctx context.Context, archive evidence.Archive, messages io.Writer) (whole bool, err error) {
	dir := filepath.Join(f.Data, record.JournalName)
	backlog, err := record.FindBacklog(ctx, dir, archive.DB)
	if backlog == nil {
		return true, err
	}
	unlock, err := lockFolder(f.Data)
	if err != nil { // a node is running
		return backlog.Await(ctx, 10*time.Second)
	}
	defer unlock()
	if archive.Vault == nil || !archive.DB.Embedded() { // a server may not be the database that this journal is for
		return false, nil
	}
	recorder, err := record.Open(ctx, dir, archive.DB, archive.Vault, slog.New(slog.NewTextHandler(messages, nil)))
	if err != nil {
		return false, err
	}
	return true, recorder.Close(ctx)
}

type logVerifyCommand struct {
	File string `arg:"" optional:"" help:"An export, or - for standard input. Without it, the store is checked."`
	storeFlags
	PublicKey    *string `placeholder:"KEY" help:"The key that must have signed, or a file with it."`
	Checkpoint   *string `placeholder:"LINE" help:"An earlier checkpoint that the log must continue, or a file that ends in one."`
	Tenant       *string `placeholder:"SLUG" help:"In the store, check only this tenant."`
	SkipPayloads bool    `help:"In the store, check the chains only."`
}

func (c *logVerifyCommand) Run(ctx context.Context, term console) error {
	var anchor evidence.Anchor
	var errs [2]error
	anchor.PublicKey, errs[0] = valueOrFile("--public-key", c.PublicKey, evidence.ReadPublicKey)
	anchor.Checkpoint, errs[1] = valueOrFile("--checkpoint", c.Checkpoint, evidence.ReadCheckpoint)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	v, err := c.verify(ctx, term.in, anchor)
	if err != nil {
		return err
	}
	if err := broken(v); err != nil {
		return err
	}
	_, err = io.WriteString(term.out, describe(v))
	return err
}

func (c *logVerifyCommand) verify(ctx context.Context, stdin io.Reader, anchor evidence.Anchor) (*evidence.Verification, error) {
	switch {
	case c.File != "" && (c.Tenant != nil || c.SkipPayloads):
		return nil, errors.New("an export is checked whole; --tenant and --skip-payloads are for the store")
	case c.File == "-":
		return evidence.VerifyExport(stdin, anchor)
	case c.File != "":
		file, err := os.Open(c.File)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return evidence.VerifyExport(file, anchor)
	}
	archive, err := c.openArchive(ctx)
	if err != nil {
		return nil, err
	}
	defer archive.DB.Close()
	tenant, err := findTenant(ctx, archive.DB, c.Tenant)
	if err != nil {
		return nil, err
	}
	return archive.Verify(ctx, evidence.Check{Anchor: anchor, TenantID: tenant.ID, SkipPayloads: c.SkipPayloads})
}

// valueOrFile reads a flag that holds a value or names a file with one. It returns nil if the flag is absent.
func valueOrFile[T any](flag string, given *string, read func(io.Reader) (*T, error)) (*T, error) {
	if given == nil {
		return nil, nil
	}
	text := *given
	if text == "" { // as from a script's unset variable, which must not turn the check off
		return nil, fmt.Errorf("%s is empty", flag)
	}
	value, err := read(strings.NewReader(text))
	if err == nil {
		return value, nil
	}
	file, openErr := os.Open(text)
	if openErr != nil {
		return nil, fmt.Errorf("%s names no file that can be read, and %w", flag, err)
	}
	defer file.Close()
	if value, err = read(file); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", flag, text, err)
	}
	return value, nil
}

func broken(v *evidence.Verification) (err error) {
	for _, fault := range v.Faults {
		err = errors.Join(err, fault)
	}
	if err != nil {
		return fmt.Errorf("the seal is broken:\n%w", err)
	}
	return nil
}

func describe(v *evidence.Verification) string {
	var b strings.Builder
	say := func(applies bool, format string, args ...any) {
		if applies {
			fmt.Fprintf(&b, format+"\n", args...)
		}
	}
	say(true, "%s: %d entries in %d chains, signed %s", v.Verdict, v.Entries, v.Chains, v.SignedAt.Format(time.RFC3339))
	say(true, "Public key: %s", v.PublicKey)
	say(v.TenantID != "", "Only tenant %s is covered.", v.TenantID)
	say(!v.From.IsZero(), "Only entries from %s on are covered.", v.From.Format(time.RFC3339))
	say(!v.Until.IsZero(), "Only entries before %s are covered.", v.Until.Format(time.RFC3339))
	say(v.Expired > 0, "Retention has removed %d entries, all from before %s.", v.Expired, v.ExpiredBefore.Format(time.RFC3339))
	say(v.Unsigned > 0, "The %d newest entries are not signed yet.", v.Unsigned)
	say(v.Parts > 0, "%d payloads and details match their entries.", v.Parts)
	say(v.PartsSkipped, "Payloads and the search index were not checked; that takes WEIR_MASTER_KEY, and no --skip-payloads.")
	say(v.Unreached > 0, "In %d chains the given checkpoint's entry has expired or lies outside the period, so only its key was compared.", v.Unreached)
	say(v.Verdict == evidence.Unanchored, "Whoever replaced the whole log could make it pass. Give --public-key or --checkpoint from a copy kept elsewhere.")
	return b.String()
}

type logRekeyCommand struct {
	storeFlags
}

func (c *logRekeyCommand) Run(ctx context.Context, term console) error {
	archive, err := c.openArchive(ctx)
	if err != nil {
		return err
	}
	defer archive.DB.Close()
	if archive.Vault == nil {
		return errors.New("the signing key is kept under the master key; set WEIR_MASTER_KEY")
	}
	key, err := archive.Rekey(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(term.out, key)
	return err
}
