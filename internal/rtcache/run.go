package rtcache

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// together runs the tasks at once, since a first build has little else to do meanwhile.
func together(tasks []func() error) error {
	var group errgroup.Group
	for _, task := range tasks {
		group.Go(task)
	}
	return group.Wait()
}

// runIn shows a command's output only if it fails.
func runIn(dir string, words []string) error {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, out)
	}
	return nil
}
