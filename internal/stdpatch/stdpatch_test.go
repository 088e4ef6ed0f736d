package stdpatch_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/stdpatch"
)

func TestEditsKeepTheLines(t *testing.T) {
	env, err := gocmd.ReadEnv()
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range stdpatch.Packages() {
		dir := filepath.Join(env.GOROOT, "src", pkg)
		files, err := stdpatch.Apply(pkg, dir, env.GOARCH)
		if err != nil {
			t.Fatal(err)
		}
		for name, patched := range files {
			original, err := os.ReadFile(filepath.Join(dir, name))
			if err == nil && name != "asan0.go" && bytes.Count(original, []byte("\n")) != bytes.Count(patched, []byte("\n")) {
				t.Errorf("%s/%s changed length", pkg, name)
			}
		}
	}
}

func TestAnotherShapeIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "syscall_linux.go"), []byte("package syscall\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := stdpatch.Apply("syscall", dir, "amd64"); err == nil || !strings.Contains(err.Error(), "not supported") {
		t.Errorf("got %v", err)
	}
}

func TestSupports(t *testing.T) {
	for target, want := range map[[3]string]bool{
		{"go1.26.8", "linux", "amd64"}: true, {"go1.27rc1 X:foo", "linux", "arm64"}: true, {"go1.26.1-X:nodwarf5", "linux", "amd64"}: true,
		{"go1.25.3", "linux", "amd64"}: false, {"go1.28", "linux", "amd64"}: false, {"", "linux", "amd64"}: false,
		{"go1.26.8", "darwin", "arm64"}: false, {"go1.26.8", "linux", "386"}: false,
	} {
		if err := stdpatch.Supports(target[0], target[1], target[2]); (err == nil) != want {
			t.Errorf("%v: %v", target, err)
		}
	}
}
