package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"berth/internal/auth"
)

func hashPasswordCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hash-password",
		Short: "Print a password's hash for the config file",
		Long:  "Print a password's bcrypt hash. The password is asked for, or is the first line of standard input.",
		// cobra.NoArgs would repeat the argument, which is likely to be the password.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("give the password at the prompt or on standard input, so that it stays out of the shell's history")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			password, err := readPassword(cmd)
			if err != nil {
				return err
			}
			hash, err := auth.HashPassword(password)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), hash)
			return err
		},
	}
}

func readPassword(cmd *cobra.Command) (string, error) {
	input, isFile := cmd.InOrStdin().(*os.File)
	if !isFile || !term.IsTerminal(int(input.Fd())) {
		lines := bufio.NewScanner(cmd.InOrStdin())
		lines.Scan()
		return lines.Text(), lines.Err()
	}
	var typed []string
	for _, prompt := range []string{"Password: ", "Again: "} {
		cmd.PrintErr(prompt)
		password, err := term.ReadPassword(int(input.Fd()))
		if cmd.PrintErrln(); err != nil {
			return "", fmt.Errorf("read the password: %w", err)
		}
		typed = append(typed, string(password))
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ")
	}
	return typed[0], nil
}
