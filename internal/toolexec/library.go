package toolexec

// libraryFiles lists the files of the standard library that get checks of their
// own. They reach memory that a check at the call cannot see: a buffer kept from
// an earlier call, the parts of a boxed value, or an output whose size they choose.
var libraryFiles = map[string][]string{
	"bytes":           {"buffer.go", "reader.go"},
	"strings":         {"builder.go", "reader.go"},
	"fmt":             {"format.go", "print.go"},
	"reflect":         {"deepequal.go"},
	"encoding/base64": {"base64.go"},
	"encoding/binary": {"varint.go"},
	"encoding/hex":    {"hex.go"},
	"encoding/json":   {"encode.go"},
}
