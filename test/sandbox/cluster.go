package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Options say what runs beside etcd and the API server. The zero value is the cheapest cluster.
type Options struct {
	// Scheduler runs kube-scheduler.
	Scheduler bool
	// SchedulerConfig is a KubeSchedulerConfiguration in YAML, and implies Scheduler.
	// Its clientConnection and leaderElection are filled in.
	SchedulerConfig string
	// Controllers runs kube-controller-manager.
	Controllers bool
	// Kubelet makes bound pods Running and Ready, and removes deleted ones.
	Kubelet bool
	// KubeletDelay is how long a pod takes to start, and to stop.
	KubeletDelay time.Duration
	// CSI provisions and attaches the volumes of each driver whose name ends in CSISuffix. A pod then
	// starts only once those are attached to its node. It needs Controllers.
	CSI bool
	// These flags, each as --name=value, replace the defaults of the same name.
	APIServerFlags, SchedulerFlags, ControllerFlags []string
}

// Full runs everything: workloads get pods, which are scheduled and become Ready.
func Full() Options { return Options{Scheduler: true, Controllers: true, Kubelet: true} }

// A Cluster is a running control plane.
type Cluster struct {
	// Config, Client and Dynamic act as the user "admin" in system:masters, with a bearer token and no rate limit.
	Config  *rest.Config
	Client  *kubernetes.Clientset
	Dynamic *dynamic.DynamicClient
	// Kubeconfig is a file with one context, "sandbox", for that administrator.
	Kubeconfig string
	// Dir holds the cluster's data, certificates and logs (PROGRAM.log). Stop removes it.
	Dir string
	// EtcdURL is where etcd listens for clients.
	EtcdURL string
	// CA signs the API server's certificate, and client certificates that it accepts.
	CA *Authority

	bin, version   string
	apiServer      *Process
	apiServerFlags []string
	cleanups       []func()
	csi            *csi
	stoppedNodes   sync.Map
	// wakeKubelet has the pods of a node looked at again.
	wakeKubelet func(node string)
}

// Start runs a new, empty cluster and returns when its API server is ready.
func Start(options Options) (*Cluster, error) {
	bin, err := Programs()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "berth-sandbox-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), CA: NewAuthority("sandbox"), bin: bin, wakeKubelet: func(string) {}}
	if err := c.start(options); err != nil {
		c.Stop()
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	return c, nil
}

func (c *Cluster) start(options Options) error {
	port := FreePort()
	if err := c.writeCredentials(port); err != nil {
		return err
	}
	if err := c.startEtcd(); err != nil {
		return err
	}
	c.apiServerFlags = withFlags(c.defaultAPIServerFlags(port), options.APIServerFlags)
	if err := c.StartAPIServer(); err != nil {
		return err
	}
	version, err := c.Client.ServerVersion()
	if err != nil {
		return err
	}
	c.version = version.GitVersion
	ctx, cancel := context.WithCancel(context.Background())
	c.cleanups = append(c.cleanups, cancel)
	if options.CSI {
		c.csi = startCSI(ctx, c.Client)
	}
	if options.Kubelet {
		c.startKubelet(ctx, options.KubeletDelay)
	}
	if options.Scheduler || options.SchedulerConfig != "" {
		if err := c.StartScheduler(options.SchedulerConfig, options.SchedulerFlags); err != nil {
			return err
		}
	}
	if options.Controllers {
		return c.startControllers(options.ControllerFlags)
	}
	return nil
}

func (c *Cluster) writeCredentials(port int) error {
	c.Config = &rest.Config{
		Host:            "https://" + Loopback(port),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.CA.Cert},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
	c.Client, c.Dynamic = kubernetes.NewForConfigOrDie(c.Config), dynamic.NewForConfigOrDie(c.Config)
	return errors.Join(
		c.CA.Write(c.Dir, "ca"),
		c.CA.Server().Write(c.Dir, "server"),
		NewAuthority("service-accounts").Write(c.Dir, "service-accounts"),
		os.WriteFile(c.Path("tokens.csv"), []byte(c.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
		WriteKubeconfig(c.Kubeconfig, map[string]*rest.Config{"sandbox": c.Config}),
	)
}

// Stop kills the cluster's programs and removes its files.
func (c *Cluster) Stop() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	_ = os.RemoveAll(c.Dir) // a leftover in the temporary directory is not worth failing for
}

// Path returns the path of a file in Dir.
func (c *Cluster) Path(name string) string { return filepath.Join(c.Dir, name) }

// Run starts a program that Stop will kill, logging to Dir.
func (c *Cluster) Run(path string, args ...string) (*Process, error) {
	p, err := Spawn(exec.Command(path, args...), c.Path(filepath.Base(path)+".log"))
	if err == nil {
		c.cleanups = append(c.cleanups, p.Kill)
	}
	return p, err
}

// Program returns the path of one of the Programs, such as "kubectl".
func (c *Cluster) Program(name string) string { return filepath.Join(c.bin, name) }

// Kubectl runs kubectl as the administrator and returns what it printed.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	global := []string{"--kubeconfig", c.Kubeconfig, "--cache-dir", c.Path("kubectl-cache")}
	return Output(exec.CommandContext(ctx, c.Program("kubectl"), append(global, args...)...))
}

// Shell prepares a command line as it would be pasted into a shell. Only the Programs are on its PATH, and kubectl acts as the administrator.
func (c *Cluster) Shell(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", "exec "+line)
	cmd.Env = []string{"PATH=" + c.bin, "KUBECONFIG=" + c.Kubeconfig, "KUBECACHEDIR=" + c.Path("kubectl-cache"), "HOME=" + c.Dir}
	return cmd
}

// withFlags lets overrides replace defaults: given twice, a flag that takes a list would add up.
func withFlags(defaults, overrides []string) []string {
	for _, override := range overrides {
		name, _, _ := strings.Cut(override, "=")
		defaults = slices.DeleteFunc(defaults, func(flag string) bool { return strings.HasPrefix(flag, name+"=") })
	}
	return append(defaults, overrides...)
}
