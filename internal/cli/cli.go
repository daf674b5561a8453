// Package cli holds Weir's commands, and wires the packages below it into a server.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/weir-gateway/weir/internal/config"
	"github.com/weir-gateway/weir/internal/vault"
)

type commands struct {
	Serve  serveCommand  `cmd:"" help:"Run the gateway."`
	Keygen keygenCommand `cmd:"" help:"Print a new master key."`
	Admin  adminCommands `cmd:"" help:"Get into the pages without mail."`
	Config struct {
		Check configCheckCommand `cmd:"" help:"List every mistake in a config file, with its line."`
	} `cmd:"" help:"Work with the config file."`
	Credential struct {
		Verify credentialVerifyCommand `cmd:"" help:"Check a provider key with no server running, and print its matrix."`
	} `cmd:"" help:"Work with provider keys."`
	MasterKey struct {
		Rotate masterKeyRotateCommand `cmd:"" help:"Move the stored data to WEIR_MASTER_KEY from WEIR_PREVIOUS_MASTER_KEY."`
	} `cmd:"" help:"Work with the master key."`
	PersonalData struct {
		Export personalExportCommand `cmd:"" help:"Write all that is held about a person, chats and files included, to standard output as JSON Lines."`
	} `cmd:"" help:"Answer a person's request for access."`
	Log     logCommands    `cmd:"" help:"Export and verify the sealed log."`
	Backup  backupCommand  `cmd:"" help:"Save the embedded store and its journal in one file, also while serving."`
	Restore restoreCommand `cmd:"" help:"Unpack a backup into an empty data folder."`
	Migrate migrateCommand `cmd:"" help:"Move the embedded store to the server in --database, and its files to --files."`
	PII     piiCommand     `cmd:"" name:"pii" help:"Find personal data in text."`

	Version    versionCommand    `cmd:"" help:"Print the version."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands in a shell."`
	Complete   completeCommand   `cmd:"" hidden:""`
}

// A console is a command's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// Main runs a command line and returns its exit code. An error that has an ExitCode method picks it.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	parser := kong.Must(new(commands),
		kong.Name("weir"), kong.Description("A self-hosted, multi-tenant AI gateway."), kong.Writers(stdout, stderr),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(console{stdin, stdout, stderr}))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "weir: %v\nSee weir --help.\n", err)
		return 2
	}
	if err = command.Run(); err == nil {
		return 0
	}
	if mistakes, ok := errors.AsType[config.Mistakes](err); ok {
		fmt.Fprintln(stderr, mistakes)
	} else {
		fmt.Fprintf(stderr, "weir: %v\n", err)
	}
	if coder := kong.ExitCoder(nil); errors.As(err, &coder) {
		return coder.ExitCode()
	}
	return 1
}

type keygenCommand struct{}

func (keygenCommand) Run(term console) error {
	_, err := fmt.Fprintln(term.out, vault.GenerateMasterKey().Reveal())
	return err
}

type configCheckCommand struct {
	File string `arg:"" help:"The config file."`
}

func (c *configCheckCommand) Run(term console) error {
	if _, err := loadConfig(c.File); err != nil {
		return err
	}
	_, err := fmt.Fprintf(term.out, "%s is valid.\n", c.File)
	return err
}
