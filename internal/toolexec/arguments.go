package toolexec

import (
	"os"
	"slices"
	"strings"
)

// arguments are those of the compiler or linker: flags, then files.
type arguments []string

// find returns the index of the word that holds a flag's last value, and where in it the value starts.
func (a arguments) find(flag string) (index, offset int) {
	for i, word := range slices.Backward(a) {
		if word == flag && i+1 < len(a) {
			return i + 1, 0
		}
		if strings.HasPrefix(word, flag+"=") {
			return i, len(flag) + 1
		}
	}
	return -1, 0
}

func (a arguments) value(flag string) string {
	if i, offset := a.find(flag); i >= 0 {
		return a[i][offset:]
	}
	return ""
}

func (a *arguments) set(flag, value string) {
	if i, offset := a.find(flag); i >= 0 {
		(*a)[i] = (*a)[i][:offset] + value
	} else {
		*a = slices.Insert(*a, 0, flag+"="+value)
	}
}

// firstFile returns the index at which the compiler's source files start.
func (a arguments) firstFile() int {
	i := len(a)
	for i > 0 && strings.HasSuffix(a[i-1], ".go") && !strings.HasPrefix(a[i-1], "-") {
		i--
	}
	return i
}

// A response file has one argument a line, with backslashes and newlines escaped.

func expandResponseFiles(words []string) (expanded arguments, err error) {
	for _, word := range words {
		path, isFile := strings.CutPrefix(word, "@")
		if !isFile {
			expanded = append(expanded, word)
			continue
		}
		contents, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(contents)) {
			expanded = append(expanded, strings.NewReplacer(`\\`, `\`, `\n`, "\n").Replace(strings.TrimRight(line, "\r\n")))
		}
	}
	return expanded, nil
}

func writeResponseFile(path string, args arguments) error {
	var contents strings.Builder
	for _, arg := range args {
		contents.WriteString(strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(arg) + "\n")
	}
	return os.WriteFile(path, []byte(contents.String()), 0o666)
}
