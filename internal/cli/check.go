package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"berth/internal/check"
	"berth/internal/client"
	"berth/internal/manifest"
)

type checkOptions struct {
	paths  []string
	all    bool
	failOn *threshold
}

func checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check -f PATH",
		Short: "Say what applying some manifests would do to where pods run",
		Long: "Simulate applying rendered manifests all together, and list the findings that this would bring, each with its file and line.\n" +
			"It writes nothing, and needs only rights to read.",
		Example: `  # Check a chart against the current context
  helm template . | berth check -f -

  # Check a folder for the namespace shop, and fail on warnings too
  berth check -f deploy/ -n shop --fail-on warning

  # In CI with no credentials, for a code scanner
  kustomize build overlays/prod | berth check -f - --from cluster.yaml -o sarif > berth.sarif`,
	}
	c := addConnection(cmd, formatText, formatJSON, formatSARIF)
	o.failOn = addFailOn(cmd)
	cmd.Flags().StringSliceVarP(&o.paths, "filename", "f", nil, "A file, a folder, or - for standard input; repeatable")
	cmd.Flags().BoolVar(&o.all, "all", false, "Also list the findings that these workloads have already")
	cmd.Flags().BoolP("recursive", "R", true, "Folders are always read with their subfolders")
	cobra.CheckErr(cmd.Flags().MarkHidden("recursive"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := o.load(cmd, append(o.paths, args...), c.from) // a shell spreads -f *.yaml over the arguments
		if err != nil {
			return err
		}
		return c.run(func(s *session, _ []string) error { return o.run(s, files) })(cmd, nil)
	}
	return cmd
}

func (o *checkOptions) load(cmd *cobra.Command, paths, from []string) ([]manifest.File, error) {
	_, onTerminal := terminalOf(cmd.InOrStdin())
	switch fromStdin := slices.Contains(paths, "-"); {
	case len(paths) == 0:
		return nil, errors.New("name the manifests with -f: a file, a folder, or - for standard input")
	case fromStdin && onTerminal:
		return nil, errors.New("-f - reads standard input, and nothing is piped into it")
	case fromStdin && slices.Contains(from, "-"):
		return nil, errors.New("-f and --from cannot both read standard input")
	}
	return manifest.Load(cmd.InOrStdin(), paths...)
}

func (o *checkOptions) run(s *session, files []manifest.File) error {
	s.preload(true)
	request := client.Request{Path: s.path("check"), Query: query("ns", s.namespace, "all", o.all), Body: check.Request{Files: files}}
	if s.format == formatSARIF {
		return s.printSARIF(request, *o.failOn)
	}
	result, data, err := call[check.Result](s, request)
	if err != nil {
		return err
	}
	s.show(data, func() {
		counts := countsInWords(result.Severities)
		s.out.line("%s", paint(counts.colour, result.Summary))
		for _, f := range result.Rows {
			place := ""
			if f.File != "" {
				place = manifest.Position{File: f.File, Line: f.Line, Source: f.Source}.String()
			}
			s.out.printFinding(place, f)
		}
		if result.Count > 0 {
			s.out.line("\n%s.", counts)
		}
	})
	return cmp.Or(s.reportUnseen(&result.List), o.failOn.judge(result.Severities))
}
