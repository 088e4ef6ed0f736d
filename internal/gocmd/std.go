package gocmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// IsStd reports whether an import path is in the standard library at goroot.
func IsStd(goroot, importPath string) bool {
	if first, _, _ := strings.Cut(importPath, "/"); first == "" || strings.Contains(first, ".") {
		return false
	}
	files, _ := filepath.Glob(filepath.Join(quoteGlob(goroot), "src", importPath, "*.go"))
	return len(files) > 0
}

func quoteGlob(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path)
}

// CurrentPackage returns the import path of the package that the go command is running a tool for.
func CurrentPackage() string {
	path, _, _ := strings.Cut(os.Getenv("TOOLEXEC_IMPORTPATH"), " ")
	return path
}

// Become replaces this process with a command, which so gets its signals and gives its exit status.
func Become(words []string, env []string) error {
	path, err := exec.LookPath(words[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, words, env)
}

// Run runs a command on this process's standard streams.
func Run(words ...string) error {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// ReadAssembly returns the text of the assembly files among names.
func ReadAssembly(names []string) (string, error) {
	var text strings.Builder
	for _, name := range names {
		if filepath.Ext(name) == ".s" {
			source, err := os.ReadFile(name)
			if err != nil {
				return "", err
			}
			text.Write(source)
		}
	}
	return text.String(), nil
}

// FilesIn returns the paths of the entries of dir.
func FilesIn(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(quoteGlob(dir), "*"))
	return names
}
