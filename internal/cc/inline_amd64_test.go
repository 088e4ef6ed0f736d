package cc

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goasan/goasan/internal/rtsource"
)

var gcc = flag.String("gcc", "gcc", "the gcc to try the inline checks with")

func run(t *testing.T, words ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%.200s", words, err, output)
	}
	return output
}

func TestChecksAreExactAndKeepRegisters(t *testing.T) {
	if !callsDirectly([]string{*gcc}, "checks.h") {
		t.Fatal("this needs gcc 11 or later")
	}
	for _, flags := range []string{"-O2 -g", "-O1", "-O3 -fPIC -std=gnu89 -ffunction-sections", "-Os", "-O2 -masm=intel", "-O2 -fno-plt -mcmodel=large -fno-pie"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			calls := run(t, slices.Concat([]string{*gcc, "-S", "-o", "-", "testdata/accesses.c", "--param=asan-stack=0", "--param=asan-globals=0"},
				strings.Fields(flags), instrumentation, throughCalls("checks.h"), []string{"-fno-sanitize-address-use-after-scope"})...)
			inlined := inlineChecks(calls)
			// Only the accesses of 58 and 150 bytes are too long for one load of the shadow.
			if left := bytes.Count(inlined, []byte("\tcall\t__asan_load")); flags == "-O2 -g" && left != 4 {
				t.Errorf("%d checks of loads are still calls", left)
			}
			expectExact(t, inlined)
			// An instruction that is not understood hides the size and the address from the check.
			expectExact(t, inlineChecks(bytes.ReplaceAll(calls, []byte("\tcall\t__asan_"), []byte("\tnop\n\tcall\t__asan_"))))
		})
	}
}

func expectExact(t *testing.T, inlined []byte) {
	t.Helper()
	dir := t.TempDir()
	assembly, program := filepath.Join(dir, "accesses.s"), filepath.Join(dir, "program")
	if err := os.WriteFile(assembly, inlined, 0o666); err != nil {
		t.Fatal(err)
	}
	bridge := filepath.Join("..", "rt", rtsource.BridgeDir)
	run(t, slices.Concat([]string{*gcc, "-no-pie", "-o", program, "-I", bridge, assembly, "testdata/driver.c", filepath.Join(bridge, "suspect.c")}, rtsource.BridgeFlags)...)
	if output := run(t, program); string(output) != "exact\n" {
		t.Errorf("the program printed %q", output)
	}
}

func TestHeaderSuitsAnyDialect(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "load.c")
	if err := os.WriteFile(source, []byte("int get(int *);\nint get(int *p) { return *p; }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, flags := range []string{
		"-std=c89 -pedantic-errors -Werror=missing-prototypes -Werror=declaration-after-statement", "-x c++",
		"-DN=3 -Dload=1 -Dsize=2 -Dwrite=3 -Dused=4", "-finstrument-functions -fstack-protector-all",
	} {
		run(t, slices.Concat([]string{*gcc, "-O2", "-c", "-o", source + ".o"}, strings.Fields(flags), instrumentation, throughCalls("checks.h"), []string{source})...)
	}
}

func TestSizeIsTrustedOnlyWhileItsRegisterIsUntouched(t *testing.T) {
	for between, trusted := range map[string]bool{
		"": true, "\tleaq\t8(%rax), %rdi\n.LVL3:\n\t.loc 1 2 3\n": true, "\tsetb\t%cl\n": true, "\tjne\t.L4\n": false, "#APP\n\tcpuid\n": false,
		".L7:\n": false, "\taddl\t$1, %esi\n": false, "\tmovq\t%rax, %rsi\n": false, "\trep movsq\n": false, "\tmovsq\n": false, "\tcall\tother\n": false,
	} {
		output := inlineChecks([]byte("\tmovl\t$8, %esi\n" + between + "\tcall\t__asan_loadN_noabort\n"))
		if bytes.Contains(output, []byte("pushq\t$8*2")) != trusted {
			t.Errorf("with %q in between:\n%s", between, output)
		}
	}
}

func TestAddressIsComputedAgainOnlyFromWhatIsUnchanged(t *testing.T) {
	for before, again := range map[string]bool{
		"leaq\t8(%rax,%r8,4), %rdi": true, "movq\t%rbx, %rdi": true, "leaq\ttable(%rip), %rdi": true,
		"leaq\t8(%rdi), %rdi": false, "movq\t(%rax), %rdi": false, "movl\t%eax, %edi": false, "leaq\tx@tlsld(%rip), %rdi": false,
		"movq\t%rax, %rdi\n\tmovl\t%eax, %edx\n\t.loc 1 2 3\n\tmovq\t%rcx, (%rax,%rbx)\n\tmovq\t%rax, %xmm0": true,
		"movq\t%rax, %rdi\n\taddq\t$1, %rdi": false, "movq\t%rax, %rdi\n\tsetb\t%al": false, "movq\t%rax, %rdi\n\tmovb\t$1, %ah": false,
		"movq\t%rax, %rdi\n\tmulq\t%rcx": false, "movq\t%rdx, %rdi\n\timulq\t(%rcx,%rbx)": false, "movq\t%rax, %rdi\n\tcltq": false,
		"movq\t%rax, %rdi\n\txchgq\t%rax, %rcx": false, "movq\t%rax, %rdi\n\tmulx\t%rcx, %rax, %rbx": false, "movq\t%rax, %rdi\n.L3:": false,
		"movq\t-24(%rbp), %rdi\n\tmovq\t(%rax), %rax": true, "movq\t-24(%rbp), %rdi\n\taddq\t$8, -24(%rbp)": false,
		"movq\t-24(%rbp), %rdi\n\tmovq\t%rax, (%rcx)": false, "movq\t-24(%rbp), %rdi\n\tmovl\t$1, %ebp": false,
		"leaq\t(%rax,%r10), %rdi\n\tshrw\t%r10w": false, "movq\t%rsi, %rdi\n\tmovb\t$1, %sil": false, "leaq\t8(%rsp), %rdi\n\tpushq\t%rax": false,
	} {
		output := inlineChecks([]byte("\t" + before + "\n\tcall\t__asan_load8_noabort\n"))
		if bytes.Contains(output, []byte(saveAddress)) == again {
			t.Errorf("after %q:\n%s", before, output)
		}
	}
}
