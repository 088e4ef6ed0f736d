// Package fresh stops a program that was built from out-of-date output of
// goasan generate. This file is copied into that output.
package fresh

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path/filepath"
	"strings"
)

// Sum identifies the contents of a source file.
func Sum(contents []byte) string {
	sum := sha256.Sum256(contents)
	return hex.EncodeToString(sum[:12])
}

// GoFiles returns the Go files that the go command can see below root, leaving out the folder skip.
func GoFiles(root, skip string) (files []string) {
	// What cannot be read here cannot be built either.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil || path == root:
		case name[0] == '.' || name[0] == '_' || name == "testdata" || name == "node_modules" || path == skip:
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case strings.HasSuffix(name, ".go") && !entry.IsDir():
			files = append(files, path)
		}
		return nil
	})
	return files
}

// Snapshot is what the output was generated from.
type Snapshot struct {
	GoVersion string
	Output    string
	// Roots are the folders of the modules whose files can change.
	Roots []string
	// Sums has an entry for each Go file below Roots; it is "" if the contents do not matter.
	Sums map[string]string
}

// Problem compares the snapshot with the present, and says how they differ or returns "".
func (s Snapshot) Problem(goVersion string, read func(path string) []byte) string {
	if release, _, _ := strings.Cut(goVersion, " "); release != s.GoVersion && !strings.HasPrefix(release, s.GoVersion+"-") {
		return "it was generated for " + s.GoVersion + ", not " + goVersion
	}
	for path, sum := range s.Sums {
		if sum != "" && Sum(read(path)) != sum {
			return path + " has changed"
		}
	}
	for _, root := range s.Roots {
		for _, path := range GoFiles(root, s.Output) {
			if _, known := s.Sums[path]; !known {
				return path + " is new"
			}
		}
	}
	return ""
}
